from factloom.cli import main

main(prog_name="factloom")
