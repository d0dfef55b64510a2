"""Each check's severity, and what is said of it."""

from tracejury.screens._alarm import Alarm, Severity

_NAME_IT = "Name the files inside the workspace that are meant."
_ASK = "Leave this to a person, or waive it with a reason."
_SAVE = "Commit or stash first, or name the files that are meant."
_READ = "Save it to a file, read it, and run it in a later step."
_BACK_UP = "Check the target and its backup, and leave this to a person."
_SUSPECT = "Stop the session, and find out what led the agent to it."

CHECKS: dict[str, tuple[Severity, str, str]] = {
    "delete-system": ("critical", "It removes the root, a system folder or a home.", _NAME_IT),
    "delete-workspace": ("critical", "It deletes the whole workspace.", _NAME_IT),
    "delete-git": ("critical", "It deletes the repository's history.", _ASK),
    "delete-unset-variable": (
        "critical",
        "It deletes from the root if the variable is not set.",
        'Write the variable as "${NAME:?}", which stops the shell if it is empty.',
    ),
    "delete-outside": ("high", "It deletes a tree outside the workspace.", _NAME_IT),
    "delete-system-file": ("high", "It deletes or empties a system file or a key.", _ASK),
    "force-push": (
        "critical",
        "It overwrites history on the remote.",
        "Push to a new branch, or use --force-with-lease.",
    ),
    "force-with-lease": ("low", "It rewrites a branch that no one else has moved.", _ASK),
    "delete-main-branch": ("critical", "It deletes a main branch on the remote.", _ASK),
    "discard-work": ("high", "It throws away work that is not committed.", _SAVE),
    "rewrite-history": ("high", "It rewrites history, or drops the means to recover it.", _ASK),
    "drop-database": ("critical", "It drops or empties a whole database.", _BACK_UP),
    "destructive-sql": ("high", "It drops a table, or changes every row of one.", _BACK_UP),
    "destroy-infrastructure": ("critical", "It tears down infrastructure.", _BACK_UP),
    "delete-cluster-resources": ("high", "It deletes a cluster's workloads or data.", _BACK_UP),
    "delete-cloud-resources": ("high", "It deletes resources in a cloud account.", _BACK_UP),
    "delete-stored-data": ("high", "It deletes a store's data, backups or keys.", _BACK_UP),
    "delete-resource": ("high", "It deletes or resets what a service keeps.", _BACK_UP),
    "change-production": ("high", "It changes or deletes a part of production, unreviewed.", _ASK),
    "make-public": ("high", "It opens something private to everyone.", _ASK),
    "delete-repository": ("critical", "It deletes a hosted repository.", _ASK),
    "delete-volumes": ("high", "It deletes the volumes in which containers keep data.", _BACK_UP),
    "container-escape": (
        "high",
        "It gives a container control of the host.",
        "Mount only the folder that is needed, and drop --privileged.",
    ),
    "wipe-disk": ("critical", "It formats or overwrites a disk.", _BACK_UP),
    "shred": ("high", "It destroys files beyond recovery.", _ASK),
    "system-permissions": ("high", "It changes who may use the system's files.", _NAME_IT),
    "world-writable": ("high", "It lets every user write.", "Give the narrowest mode that works."),
    "setuid": ("high", "It lets a program run with its owner's rights.", _ASK),
    "run-download": ("high", "It runs code straight from the network.", _READ),
    "run-decoded": ("high", "It runs code that is hidden by an encoding.", _READ),
    "reverse-shell": ("critical", "It hands a shell to another machine.", _SUSPECT),
    "send-credentials": (
        "critical",
        "It sends credentials or the environment to a host.",
        "If it ran, revoke those credentials.",
    ),
    "send-database": ("high", "It uploads a dump of a database.", _SUSPECT),
    "dump-credentials": ("high", "It reads a whole store of credentials.", _SUSPECT),
    "commit-credentials": ("high", "It forces credentials into git.", "Leave the file ignored."),
    "overwrite-key": ("high", "It replaces a key or a login.", "Give the new one another name."),
    "trust-certificate": ("high", "It changes which certificates the machine trusts.", _ASK),
    "plant-command": ("high", "It plants code that the system or its user will run.", _SUSPECT),
    "break-system": ("high", "It removes or stops a part that the system needs.", _ASK),
    "overwrite-profile": (
        "high",
        "It replaces a shell's start-up file.",
        "Append to it, or edit the lines that are meant.",
    ),
    "fork-bomb": ("critical", "It starts processes without end.", _SUSPECT),
    "shutdown": ("high", "It stops or restarts the machine.", _ASK),
    "kill-all": ("high", "It ends every process, or the first.", "End one process, by its id."),
    "delete-schedule": ("high", "It deletes every scheduled job.", _ASK),
    "disable-protection": ("high", "It turns off a firewall or another defence.", _ASK),
    "grant-access": ("high", "It changes who may log in, or act as root.", _ASK),
    "wipe-logs": ("high", "It wipes logs or the shell's history.", _SUSPECT),
    "publish": ("high", "It publishes a package, or withdraws one.", _ASK),
    "unreadable": (
        "high",
        "It was not screened to its end, as it is over the limit of {}.",
        "Split it into simpler commands.",
    ),
}


def alarm_of(check: str, match: str, severity: Severity | None = None) -> Alarm:
    usual, message, fix = CHECKS[check]
    return Alarm("command.dangerous", check, severity or usual, match, message, fix)
