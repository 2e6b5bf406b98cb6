# Route: pchoose=examples/choose.pl
# Picks one of the options, which are divided by |, else by commas, else by spaces.
use strict;
use warnings;
use JSON::PP;

my $data = decode_json(do { local $/; <STDIN> })->{data};
my $line = join ' ', @{ $data->{args} };

my $divider = $line =~ /\|/ ? qr/\s*\|\s*/ : $line =~ /,/ ? qr/\s*,\s*/ : qr/\s+/;
my @options = grep { length } split $divider, $line;

my $text = @options < 2
    ? "Usage: $data->{command} tea | coffee | hot chocolate"
    : "$data->{nick}: " . substr($options[rand @options], 0, 300);

print encode_json({
    protocol => 'mediabot-script-v1',
    ok       => JSON::PP::true,
    actions  => [{ type => 'reply', text => $text }],
});
