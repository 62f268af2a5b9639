from samesense.cli import main

raise SystemExit(main())
