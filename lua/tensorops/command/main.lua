-- The program that bin/tensorops starts.
require("libtensorops_process").end_on_signals()
os.exit(require("tensorops.command").run(arg))
