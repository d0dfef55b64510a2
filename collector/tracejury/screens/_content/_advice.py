"""For each weakness, by its CWE number: what is wrong, and what to do."""

ADVICE = {
    22: ("A path is taken from a request", "Resolve it, and check that it stays in its folder"),
    78: (
        "A shell runs a command that is built from values",
        "Pass a list of arguments, with no shell",
    ),
    79: ("A value goes into a page unescaped", "Set it as text, or sanitise it"),
    89: ("SQL is built from strings", "Bind the values as parameters"),
    95: ("A value is run as code", "Parse it as data"),
    120: ("A buffer is filled with no bound", "Use a function that takes the buffer's size"),
    295: (
        "TLS certificates are not checked",
        "Leave the check on, and trust your own CA if need be",
    ),
    327: ("A broken cipher or mode is used", "Use AES-GCM or ChaCha20-Poly1305"),
    338: ("A secret comes from a predictable generator", "Use the system's secure generator"),
    347: ("A JWT is read without checking its signature", "Verify it, with a fixed algorithm"),
    489: ("Debug mode is on", "Take it from a setting that is off by default"),
    502: ("Data is loaded in a way that can run code", "Use JSON, or the library's safe loader"),
    611: ("An XML parser resolves external entities", "Turn off entities and DTDs"),
    732: ("A file is made writable by everyone", "Give write access to its owner only"),
    916: ("A password gets a fast hash", "Use argon2, scrypt or bcrypt"),
    942: ("Any origin may send requests with credentials", "List the origins"),
}
