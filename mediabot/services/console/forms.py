"""Draws a page's forms, and checks what comes back. None needs JavaScript."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar
from urllib.parse import urlencode

from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.services.console.calls import one_line
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import Field, Form, View
from mediabot.services.console.widgets import paged_table, panel

T = TypeVar("T")

TYPED_MAX_CHARS = 1000  # Of a refused field, kept to show it again.
ADD, SAVE, EDIT, DELETE = Text("Add"), Text("Save"), Text("Edit"), Text("Delete")


def editor(
    view: View,
    form: Form,
    title: Text | None = None,
    alternatives: Sequence[Form] = (),
    /,
    **values: str,
) -> Node:
    """Show a form if the account may use its command. Each alternative adds a button to it."""
    usable = [each for each in (form, *alternatives) if each.name in view.usable_forms]
    if not usable:
        return None
    if view.outcome and view.outcome.form in [each.name for each in usable]:
        values |= view.outcome.typed
    inputs = [_input(field, values.get(field.name, "")) for field in form.fields]
    buttons = [_submit(each, each.button) for each in usable]
    sent = _form(view, inputs, buttons, class_="editor", id=form.name)
    return panel(title, sent)


def button(view: View, form: Form, label: Text | None = None, /, **values: str) -> Node:
    """Show a form as one button, with all its values given: for a row of a table."""
    if form.name not in view.usable_forms:
        return None
    return _form(view, _hidden(values), _submit(form, label or form.button), class_="action")


def edit_link(view: View, form: Form, name: str) -> Node:
    """Link to the same page with `edit=NAME` in its query, so that the page fills the form in."""
    if form.name not in view.usable_forms:
        return None
    return tag(
        "a", EDIT, href=f"?{urlencode({**view.query, 'edit': name})}", class_="button action"
    )


def table_with_buttons(
    view: View,
    headings: Sequence[Text | str],
    fetch: Callable[[int, int], Sequence[T]],
    cells: Callable[[T], Sequence[Node]],
    buttons: Callable[[T], Sequence[Node]],
) -> Node:
    """Like `paged_table`, with a column of buttons if the account may use any form."""
    if not view.usable_forms:
        return paged_table(view, headings, fetch, cells)
    return paged_table(view, [*headings, ""], fetch, lambda row: [*cells(row), buttons(row)])


def confirmation(form: Form, values: Mapping[str, str], view: View) -> Node:
    question = form.question(values) if form.question else None
    cancel = tag("a", Text("Cancel"), href=f"?{urlencode(view.query)}", class_="button")
    confirm = _submit(form, form.button, "danger")
    fields = _hidden({**values, "confirmed": "1"})
    return tag(
        "section",
        tag("h2", question, class_="prose"),
        _form(view, fields, confirm, cancel, id="confirm"),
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
    """Return the values to show again after a refusal: all but the passwords."""
    kept = (field.name for field in form.fields if not field.password)
    return {name: fields.get(name, "")[:TYPED_MAX_CHARS] for name in kept}


def _form(view: View, *content: Node, **attributes: str) -> Element:
    """The form has no `action`, so it is posted to its page's address, which names the channel."""
    return tag("form", _hidden({"token": view.form_token}), content, method="post", **attributes)


def _submit(form: Form, label: Text, style: str | None = None) -> Element:
    return tag("button", label, name="form", value=form.name, class_=style)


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
