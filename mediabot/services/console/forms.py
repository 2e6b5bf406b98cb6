"""Draws a page's forms, and checks what comes back. None needs JavaScript."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.services.console.calls import one_line
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import Field, Form, View

TYPED_MAX_CHARS = 1000  # Of a refused field, kept to show it again.


def editor(view: View, form: Form, title: Text | None = None, /, **values: str) -> Node:
    """Show a form's fields in a panel, to those who may use its command."""
    if form.name not in view.usable_forms:
        return None
    if view.outcome and view.outcome.form == form.name:
        values |= view.outcome.typed
    inputs = [_input(field, values.get(field.name, "")) for field in form.fields]
    sent = _form(view, form, inputs, tag("button", form.button), class_="editor", id=form.name)
    return tag("section", tag("h2", title) if title else None, sent, class_="panel")


def button(view: View, form: Form, label: Text | None = None, /, **values: str) -> Node:
    """Show a form as one button, with all its values given: for a row of a table."""
    if form.name not in view.usable_forms:
        return None
    return _form(view, form, _hidden(values), tag("button", label or form.button), class_="action")


def confirmation(form: Form, values: Mapping[str, str], view: View) -> Node:
    question = form.question(values) if form.question else None
    cancel = tag("a", Text("Cancel"), href=f"?{urlencode(view.query)}", class_="button")
    confirm = tag("button", form.button, class_="danger")
    fields = _hidden({**values, "confirmed": "1"})
    return tag(
        "section",
        tag("h2", question, class_="prose"),
        _form(view, form, fields, confirm, cancel, id="confirm"),
        class_="panel",
    )


def outcome(view: View) -> Node:
    """Show what the last form's command answered."""
    if view.outcome is None:
        return None
    done, answers = view.outcome.done, view.outcome.answers
    lines = [tag("p", line) for line in answers] or (Text("Done.") if done else Text("Not done."))
    role, tone = ("status", "on") if done else ("alert", "bad")
    return tag("div", lines, role=role, class_=f"panel outcome {tone}")


def values_of(form: Form, fields: Mapping[str, str]) -> dict[str, str]:
    """Return each declared field's value, or refuse."""
    values = {field.name: one_line(fields.get(field.name, "")) for field in form.fields}
    for field in form.fields:
        value = values[field.name]
        if not value and not field.optional:
            raise Refusal("Fill in this field: {field}", field=field.label)
        is_offered = not field.choices or value in field.choices
        if value and not (is_offered and re.fullmatch(field.pattern, value)):
            raise Refusal("This field cannot hold that: {field}", field=field.label)
        if field.repeats and value != values[field.repeats]:
            raise Refusal("The two passwords differ.")
    return values


def worth_keeping(form: Form, fields: Mapping[str, str]) -> dict[str, str]:
    """After a refusal the form is shown as it was typed, less its passwords."""
    kept = (field.name for field in form.fields if not field.password)
    return {name: fields.get(name, "")[:TYPED_MAX_CHARS] for name in kept}


def _form(view: View, form: Form, *content: Node, **attributes: str) -> Element:
    """With no action, a form goes to the address of its page, and so to its channel."""
    names = _hidden({"token": view.form_token, "form": form.name})
    return tag("form", names, content, method="post", **attributes)


def _hidden(values: Mapping[str, str]) -> Node:
    return [tag("input", type="hidden", name=name, value=value) for name, value in values.items()]


def _input(field: Field, value: str) -> Element:
    if field.choices:
        options = [
            tag("option", label, value=choice, selected=choice == value)
            for choice, label in field.choices.items()
        ]
        control = tag("select", options, name=field.name)
    else:
        control = tag(
            "input",
            type="password" if field.password else "text",
            name=field.name,
            value=value or None,
            placeholder=field.example or None,
            required=not field.optional,
            autocomplete=field.password or "off",
            autocapitalize="none",
        )
    return tag("label", tag("span", field.label), control, class_="wide" if field.wide else None)
