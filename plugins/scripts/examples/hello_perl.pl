# Route: hello=examples/hello_perl.pl
# The smallest useful script: one reply and one line for the log.
use strict;
use warnings;
use JSON::PP;

my $data = decode_json(do { local $/; <STDIN> })->{data};

print encode_json({
    protocol => 'mediabot-script-v1',
    ok       => JSON::PP::true,
    actions  => [
        { type => 'reply', text => "Hello from Perl, $data->{nick}!" },
        { type => 'log', level => 'info', text => 'hello_perl.pl answered' },
    ],
});
