# An event route, with a setting of its own:
#   EVENTS=join=examples/welcome.tcl
#   CONFIG_join=greeting=Make yourself at home
source [file join [file dirname [info script]] mediabot.tcl]

respond reply "[field greeting "Welcome to [field channel]"], [field nick]!"
