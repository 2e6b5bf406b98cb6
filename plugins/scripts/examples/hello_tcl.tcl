# Route: tclhello=examples/hello_tcl.tcl
source [file join [file dirname [info script]] mediabot.tcl]

respond reply "Hello from Tcl, [field nick]!" log "hello_tcl.tcl answered"
