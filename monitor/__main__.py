from monitor.surfaces.cli import main

main()
