from openclose_site.cli import main

main()
