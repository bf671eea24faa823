from lif.cli import main

main()
