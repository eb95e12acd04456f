# From the top of the repository: docker build -f deploy/Dockerfile -t pbmserver .
FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY pbmserver pbmserver
COPY grammar grammar
COPY templates templates
RUN python -m venv /opt/pbmserver && /opt/pbmserver/bin/pip install --no-cache-dir .

FROM python:3.11-slim
COPY --from=build /opt/pbmserver /opt/pbmserver
RUN install -d -o 10001 -g 10001 -m 700 /data
ENV PATH=/opt/pbmserver/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=5m --timeout=30s CMD ["pbmserver", "health"]
ENTRYPOINT ["pbmserver"]
CMD ["serve"]
