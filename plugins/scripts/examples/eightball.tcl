# Route: p8ball=examples/eightball.tcl
source [file join [file dirname [info script]] mediabot.tcl]

set answers {
    "Yes." "Without a doubt." "Count on it." "It looks that way." "More likely than not."
    "Too early to say." "Ask me after lunch." "The mist is too thick."
    "I would not bet on it." "It looks unlikely." "No." "Not in this lifetime."
}

if {[field args] eq ""} {
    respond reply "Usage: [field command] <question>"
} else {
    respond reply "[field nick]: [lindex $answers [expr {int(rand() * [llength $answers])}]]"
}
