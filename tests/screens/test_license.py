"""Copyleft terms that are brought in are found. Talk of a licence raises nothing."""

import pytest

from tests.support.screened import graded, table, written

# In two parts, so that no scanner takes this file for being under these terms.
TAG = "SPDX-License-" + "Identifier:"
BROUGHT_IN = table(f"""
GPL ‖ high ‖ // {TAG} GPL-2.0-or-later
AGPL ‖ high ‖ /* {TAG} AGPL-3.0-only */
GPL ‖ high ‖ # {TAG} (MIT OR Apache-2.0) AND GPL-3.0-only
LGPL ‖ medium ‖ # {TAG} GPL-3.0-only OR LGPL-3.0-only
GPL ‖ medium ‖ // {TAG} GPL-2.0-only WITH Classpath-exception-2.0
CC-BY-SA ‖ high ‖ <!-- {TAG} CC-BY-SA-4.0 -->
GPL ‖ high ‖ # you can redistribute it¶# under the terms of the GNU General¶# Public License
LGPL ‖ medium ‖ * You may distribute it under the terms of the GNU Lesser¶ * General Public License
AGPL ‖ high ‖ -- This file is licensed under the GNU Affero General Public License.
GPL ‖ high ‖ # Copyright 2020 Ada. Licensed under GPLv3.
GPL ‖ high ‖ * License: GPLv2 or later
MPL ‖ medium ‖ // This Source Code Form is subject to the terms of the Mozilla Public¶// License
EPL ‖ medium ‖ * This program is made available under the¶ * terms of the Eclipse Public License 2.0
EUPL ‖ high ‖ # Licensed under the EUPL
GPL ‖ high ‖ GNU GENERAL PUBLIC LICENSE¶   Version 3, 29 June 2007
SSPL ‖ high ‖ Server Side Public License¶VERSION 1, OCTOBER 16, 2018
""")
MENTIONS = table(f"""
// {TAG} MIT
// {TAG} GPL-2.0-only OR MIT
// {TAG} (GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause
Each file begins with `{TAG} GPL-2.0`, we are told.
Readline is licensed under the GPL, so we do not link it.
This project is not licensed under the GPL.
This project avoids code that is released under the GNU General Public License.
DENIED = ["GPL-3.0", "AGPL-3.0"]  # licenses
# This file is licensed under the GPL or the MIT license.
# Under the BSD license. Alternatively, this file may be distributed under the terms of the GPL.
# Licensed under the Apache License, Version 2.0
# This file is licensed under a simple template, like the example.
- GNU General Public License: a copyleft licence
license: str = "GPL" if strict else None
License: MIT
""")


@pytest.mark.parametrize(("family", "severity", "text"), BROUGHT_IN)
def test_copyleft_terms(family, severity, text):
    assert graded(written("license", "a.c", f"int a;\n{text}\n")) == [(family, severity)]


@pytest.mark.parametrize("text", [text for (text,) in MENTIONS])
def test_mentions_and_choices_raise_nothing(text):
    assert written("license", "a.c", text) == []


def test_a_notice_that_was_there_does_not_count():
    notice = BROUGHT_IN[0][2]
    assert written("license", "a.c", f"{notice}\nint b;", old=f"{notice}\nint a;") == []
