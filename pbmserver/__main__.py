from pbmserver.cli import main

main()
