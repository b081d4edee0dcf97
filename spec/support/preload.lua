-- busted forgets the modules that a spec file loads, but FFI types can be defined only once.
require("tensorops")
require("spec.support")
