from citemem.cli import main

main()
