"""`calc`: arithmetic in decimal, by a parser that knows nothing else.

Every value has a fixed precision and a bounded exponent, so each step takes bounded time, and
the command's length bounds the number of steps. `-2^2` is -4, and `2^3^2` is 512.
"""

import decimal
import math
import operator
import re
from collections import deque
from collections.abc import Callable
from decimal import Decimal

from mediabot.plugin import Call, Refusal, format_number, plain, shorten

WORKING_DIGITS = 50
EXACT_DIGITS = 40  # A whole number up to this long is shown in full.
SHOWN_DIGITS = 15
EXPONENT_MAX = 999
FACTORIAL_MAX = 449  # The last that is below that exponent.
ANGLE_MAX = 10**6  # Beyond it, a float's sine would be wrong in the digits shown.
TRIGONOMETRY_PLACES = 15

_CONTEXT = decimal.Context(
    prec=WORKING_DIGITS,
    Emax=EXPONENT_MAX,
    Emin=-EXPONENT_MAX,
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow, decimal.Underflow],
)
_SPELLINGS = str.maketrans({"×": "*", "÷": "/", "−": "-", "π": "pi", "²": "^2", "³": "^3"})
_BASES = ("0x", "0b", "0o")
_TOKEN = re.compile(
    r"0[xbo]\w+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|x|[a-z]+[0-9]*|\*\*|//|\S"
)
_PERCENT = "٪"  # Replaces a `%` that means percent, not remainder.
_PERCENT_SIGN = re.compile(r"%(?= ?(?:$|[)*/^,;]|(?:x|of|de)\b))|(?<! )%(?= ?[-+] )")
_UNCLEAR_PERCENT_SIGN = re.compile(r"(?<! )% ?[-+]|% ?[-+] ")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_TAKES_SEVERAL = re.compile(r"(?:min|max|round|log) ?\(")


def _floor(value: Decimal) -> Decimal:
    return value.to_integral_value(decimal.ROUND_FLOOR)


def _divide(left: Decimal, right: Decimal) -> Decimal:
    if not right:
        raise ZeroDivisionError
    return left / right


def _modulo(left: Decimal, right: Decimal) -> Decimal:
    # Past the working precision the last digits are lost, and a remainder depends on them.
    if max(left.adjusted(), _divide(left, right).adjusted()) >= WORKING_DIGITS:
        raise OverflowError
    rest = left % right
    return rest + right if rest and (rest < 0) != (right < 0) else rest


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    return base**exponent if exponent else Decimal(1)


def _factorial(value: Decimal) -> Decimal:
    if value < 0 or value != _floor(value):
        raise ValueError
    if value > FACTORIAL_MAX:
        raise OverflowError
    return +Decimal(math.factorial(int(value)))


def _round(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.scaleb(places).to_integral_value(decimal.ROUND_HALF_UP).scaleb(-places)


def _of_angle(function: Callable[[float], float]) -> Callable[[Decimal], Decimal]:
    def apply(angle: Decimal) -> Decimal:
        if abs(angle) > ANGLE_MAX:
            raise OverflowError
        # Treat float noise as 0, so that sin(pi) is 0. A tiny angle still keeps its tiny sine.
        noise = abs(float(angle)) * 10**-TRIGONOMETRY_PLACES
        value = function(float(angle))
        return Decimal(0 if abs(value) < noise else value)

    return apply


_sine, _cosine = _of_angle(math.sin), _of_angle(math.cos)

_CONSTANTS = {
    "pi": Decimal("3.1415926535897932384626433832795028841971693993751"),
    "e": _CONTEXT.exp(Decimal(1)),
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "sqrt": lambda value: value.sqrt(),
    "exp": lambda value: value.exp(),
    "ln": lambda value: value.ln(),
    "log": lambda value, base=Decimal(10): _divide(value.ln(), _finite(base.ln())),
    "log2": lambda value: value.ln() / Decimal(2).ln(),
    "log10": lambda value: value.log10(),
    "floor": _floor,
    "ceil": lambda value: -_floor(-value),
    "round": _round,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sin": _sine,
    "cos": _cosine,
    "tan": lambda angle: _sine(angle) / _cosine(angle),
    "asin": lambda value: Decimal(math.asin(value)),
    "acos": lambda value: Decimal(math.acos(value)),
    "atan": lambda value: Decimal(math.atan(value)),
}

_SUM, _PRODUCT, _SIGN, _POWER = range(1, 5)  # How tightly each binds.
_OPERATORS: dict[str, tuple[int, Callable[[Decimal, Decimal], Decimal]]] = {
    "+": (_SUM, operator.add),
    "-": (_SUM, operator.sub),
    "*": (_PRODUCT, operator.mul),
    **dict.fromkeys(["x", "of", "de"], (_PRODUCT, operator.mul)),
    "/": (_PRODUCT, _divide),
    "//": (_PRODUCT, lambda left, right: _floor(_divide(left, right))),
    "%": (_PRODUCT, _modulo),
    "^": (_POWER, _power),
    "**": (_POWER, _power),
}


def _finite(value: Decimal) -> Decimal:
    if not value.is_finite():
        raise ValueError
    return value


def _unexpected(token: str) -> Refusal:
    if token == ",":
        return Refusal("Write decimals with a point, and thousands with nothing: 1234.5")
    if not token:
        return Refusal("That expression is unfinished.")
    token = shorten(token, 20).replace(_PERCENT, "%")
    if token.isalpha() and token not in _CONSTANTS | _FUNCTIONS:
        known = " ".join([*_CONSTANTS, *_FUNCTIONS])
        return Refusal("I do not know {token}. I know: {known}", token=token, known=known)
    return Refusal("I did not expect {token} there.", token=token)


def _unclear_percent() -> Refusal:
    return Refusal("That % can be read two ways. Write 200 * 15%, 200 * 1.15, or 17 % (-5).")


def _whole_number(token: str) -> Decimal:
    try:
        return _CONTEXT.create_decimal(int(token, 0))
    except ValueError:
        raise _unexpected(token) from None


class _Parser:
    def __init__(self, text: str) -> None:
        text = _PERCENT_SIGN.sub(_PERCENT, text.lower().translate(_SPELLINGS))
        if _UNCLEAR_PERCENT_SIGN.search(text):
            raise _unclear_percent()
        self._tokens = deque([*_TOKEN.findall(text.replace(";", ",")), ""])
        self._is_percentage = False  # Whether the last expression was only a percentage.

    def whole(self) -> Decimal:
        value = self._expression(0)
        self._expect("")
        return value

    def _take(self, token: str) -> bool:
        found = self._tokens[0] == token
        if found:
            self._tokens.popleft()
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise _unexpected(self._tokens[0])

    def _expression(self, tighter_than: int) -> Decimal:
        value = _finite(self._operand())
        if self._take("!"):
            value = _factorial(value)
        if is_percentage := self._take(_PERCENT):
            value /= 100
        while (found := _OPERATORS.get(self._tokens[0])) and found[0] > tighter_than:
            self._tokens.popleft()
            binding, apply = found
            right = self._expression(min(binding, _SIGN))
            if binding == _SUM and self._is_percentage and not is_percentage:
                raise _unclear_percent()  # Many people would expect 200 + 15% to be 230.
            value, is_percentage = _finite(apply(value, right)), is_percentage and binding == _SUM
        self._is_percentage = is_percentage
        return value

    def _operand(self) -> Decimal:
        token = self._tokens.popleft()
        if token in {"+", "-"}:
            value = self._expression(_SIGN)
            return -value if token == "-" else value
        if token == "(":
            value = self._expression(0)
            self._expect(")")
            return value
        if token in _FUNCTIONS:
            return self._call(token)
        if token.startswith(_BASES):
            return _whole_number(token)
        if token.isascii() and token.lstrip(".")[:1].isdigit():
            return _CONTEXT.create_decimal(token)
        if token not in _CONSTANTS:
            raise _unexpected(token)
        return _CONSTANTS[token]

    def _call(self, name: str) -> Decimal:
        self._expect("(")
        values = [self._expression(0)]
        while self._take(","):
            values.append(self._expression(0))
        self._expect(")")
        try:
            return _FUNCTIONS[name](*values)
        except TypeError:
            raise Refusal("{name} does not take so many numbers.", name=name) from None


def evaluate(text: str) -> str:
    try:
        with decimal.localcontext(_CONTEXT):
            return _show(_Parser(text).whole())
    except ZeroDivisionError:
        raise Refusal("That divides by zero.") from None
    except (decimal.Overflow, decimal.Underflow, OverflowError):
        raise Refusal("That number is too large, or too small, for me.") from None
    except (decimal.InvalidOperation, ValueError):
        raise Refusal("That has no real value.") from None


def _show(value: Decimal) -> str:
    if not value:
        return "0"
    if value == _floor(value) and value.adjusted() < EXACT_DIGITS:
        return f"{_floor(value):f}"
    # Show at least two decimal places of a large number.
    digits = max(SHOWN_DIGITS, value.adjusted() + 3 if value.adjusted() < EXACT_DIGITS else 0)
    rounded = value.normalize(decimal.Context(prec=digits))
    return f"{rounded:f}" if -7 < rounded.adjusted() < EXACT_DIGITS else f"{rounded:e}"


def calc(call: Call, text: str) -> None:
    expression = plain(text).rstrip("=? ")
    if "," in format_number(0.5, call.language) and _DECIMAL_COMMA.search(expression):
        result = evaluate(_with_decimal_points(expression)).replace(".", ",")
    else:
        result = evaluate(expression)
    call.reply(f"{expression} = {result}")


def _with_decimal_points(text: str) -> str:
    if _TAKES_SEVERAL.search(text.lower()) and ";" not in text and ", " not in text:
        raise Refusal("That comma can be read two ways. Write max(1; 5), or round(1.5).")
    return _DECIMAL_COMMA.sub(".", text)
