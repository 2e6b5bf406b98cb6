# What the Tcl examples share, as Tcl has no JSON of its own. It is not a route.

fconfigure stdin -encoding utf-8
fconfigure stdout -encoding utf-8
set request [read stdin]

# A string of the request, such as `nick` or a key of `config`; the first item of `args`.
proc field {name {default ""}} {
    set pattern [string map [list NAME $name] {"NAME":\[?"((?:[^"\\]|\\.)*)"}]
    if {![regexp -- $pattern $::request -> escaped]} {
        return $default
    }
    # Only backslash sequences are replaced: [commands] and $variables stay text.
    return [subst -nocommands -novariables $escaped]
}

proc json_string {text} {
    set escapes [list \\ \\\\ \" \\\"]
    for {set code 0} {$code < 32} {incr code} {
        lappend escapes [format %c $code] [format {\u%04x} $code]
    }
    return \"[string map $escapes $text]\"
}

# Print the response. Its arguments are a type and a text for each action.
proc respond {args} {
    set actions {}
    foreach {type text} $args {
        lappend actions [format {{"type":"%s","text":%s}} $type [json_string $text]]
    }
    puts [format {{"protocol":"mediabot-script-v1","ok":true,"actions":[%s]}} [join $actions ,]]
}
