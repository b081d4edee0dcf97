-- The program that bin/tensorops starts.
os.exit(require("tensorops.command").run(arg))
