#!/usr/bin/env python
from openclose_site.cli import main

if __name__ == "__main__":
    main()
