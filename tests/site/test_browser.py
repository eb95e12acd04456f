"""The site and the HTML mail in headless Chromium, at the widths of a phone and a desktop."""

import base64
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from pbmserver.games.diplomacy.rules import Diplomacy
from tests.games.league.sample_leagues import STATISTICS, send_file, start_league
from tests.helpers.club_server import CLOSE, ClubServer, cup, zine
from tests.helpers.server import LocalServer, game_table

CHROMIUM = shutil.which("chromium")
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        context.close()


@pytest.fixture(autouse=True)
def ticks_in_a_thread(monkeypatch):
    """Playwright runs an event loop in the main thread, and a tick needs one of its own."""
    tick = LocalServer.tick
    with ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(LocalServer, "tick", lambda *args: pool.submit(tick, *args).result())
        yield


@pytest.fixture
def published(club, archive):
    bots = 'bots = true\nplayer_count = 1\ngrace = "0h"\nsilent_start = true\nlast_year = 1901\n'
    club.configure(
        game_table(settings=bots, players=["France"]),
        game_table("m" * 20, bots + 'map = "chaos"', players=["Paris"]),
        game_table("w" * 20, f'map = "world"\ncomment = "{"W" * 200}"', players=()),
    )
    club.tick()
    club.reply("France", f"BROADCAST\n{'W' * 300}\n\n   {'table   ' * 40}\nENDPRESS")
    for _ in range(5):
        club.tick("+8d")
    archive.publish()
    return archive


@pytest.mark.real_pictures
def test_the_site_fits_every_screen_and_steps_by_key_and_by_link(published, browser):
    heron = published.folder / "games/heron"
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    for path in (path for path in published.files() if path.suffix == ".html"):
        page.goto(path.as_uri())
        for width in (320, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (path, width)
    assert not errors and all(url.startswith(published.folder.as_uri()) for url in requests)

    page.goto((heron / "turn-0.html").as_uri())
    for key, name in (("Right", "turn-1"), ("Right", "turn-2"), ("Left", "turn-1"), ("Left", "turn-0")):
        page.keyboard.press(f"Arrow{key}")
        page.wait_for_url((heron / f"{name}.html").as_uri(), timeout=10_000)
    assert page.evaluate("document.querySelector('.map img').naturalWidth") > 500

    plain = browser.new_page(java_script_enabled=False, viewport={"width": 320, "height": 800})
    plain.goto((heron / "turn-1.html").as_uri())
    plain.click("a[rel=next]")
    plain.wait_for_url((heron / "turn-2.html").as_uri(), timeout=10_000)


@pytest.fixture
def mails(club):
    club.start('last_year = 1901\nsilent_start = true\ngrace = "0h"')
    club.reply("France", f"A Par - Bur\nA Mar - {'Z' * 200}\nMAP\nBROADCAST\n{'W' * 300}\nENDPRESS\nHELP")
    club.play(France="A Mar - Spa", Germany="A Mun - Bur")
    club.play()
    club.tick("+3d")
    return club.mails_to("France")


def as_shown(mail):
    html = mail.message.get_body(("html",)).get_content()
    for part in (part for part in mail.message.walk() if part.get_content_type() == "image/png"):
        picture = base64.b64encode(part.get_content()).decode()
        html = html.replace(f"cid:{part['Content-ID'].strip('<>')}", f"data:image/png;base64,{picture}")
    return html


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.real_pictures
def test_every_mail_fits_every_screen_shows_its_map_and_takes_the_readers_colours(mails, browser, scheme):
    page, maps = browser.new_page(color_scheme=scheme), 0

    for mail in mails:
        page.set_content(as_shown(mail))
        for width in (320, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (mail.subject, width)
        ink = page.evaluate("getComputedStyle(document.querySelector('p, pre')).color")
        assert ink == ("rgb(255, 255, 255)" if scheme == "dark" else "rgb(0, 0, 0)")
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert all(width > 500 for width in widths)
        maps += len(widths)
    assert maps >= 4


@pytest.fixture
def club_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(Diplomacy, "picture", lambda *_: None)
    club_server = ClubServer(tmp_path)
    club_server.open(zine('identity = "sender"'), cup())
    for number, name in enumerate(("Ann Quill", "Ben Okafor", "Cora Lind", "Maximilian Featherstonehaugh")):
        club_server.ask(f"p{number}", f"ENTER cup\nNAME {name}")
    club_server.tick(CLOSE)
    club_server.play_out(loser=min)
    club_server.tick("2031-04-01 09:00Z")
    club_server.page("index")
    return sorted((tmp_path / "www/club").glob("*.html"))


@pytest.fixture
def league_pages(club, archive):
    start_league(club).tick(club.deadline)
    send_file(club, "READY", STATISTICS)
    archive.publish()
    return sorted((archive.folder / "games/heron").glob("*.html"))


CLIPPED = """[document.documentElement, ...document.querySelectorAll('.wide')]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.textContent.slice(0, 80))"""
BROKEN = """[...document.querySelectorAll('.n')].filter(cell => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length > 1;
}).map(cell => cell.textContent)"""


def assert_whole_on_a_phone(browser, paths):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    for path in paths:
        page.goto(path.as_uri())
        assert (page.evaluate(CLIPPED), page.evaluate(BROKEN)) == ([], []), path.name


def test_a_phone_clips_nothing_of_the_clubs_pages(club_pages, browser):
    assert {"ratings", "tournament-cup", "zine-1"} <= {path.stem for path in club_pages}
    assert_whole_on_a_phone(browser, club_pages)


def test_a_phone_breaks_none_of_a_leagues_figures(league_pages, browser):
    assert any("Box scores" in path.read_text("utf-8") for path in league_pages)
    assert_whole_on_a_phone(browser, league_pages)
