"""The `mediabot-script-v1` protocol, and the bridge that runs Perl, Python and Tcl scripts."""
