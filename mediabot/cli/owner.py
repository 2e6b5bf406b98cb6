"""Root works on a service user's data as that user.

Otherwise it would leave files that the service cannot open, and follow links that the service
has made with more rights than the service has.
"""

import os
import pwd
import stat

from mediabot import built_in
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.store.files import DATABASE_NAME


def load_as_owner(path: str) -> Config:
    """For a command that needs the data and no secret."""
    config = built_in.load_config(path, secrets="none")
    become_owner(config[DATA_DIR])
    return config


def become_owner(data_folder: str) -> None:
    if os.geteuid() != 0 or not (owner := _owner(data_folder)):
        return
    try:
        user = pwd.getpwuid(owner)
    except KeyError:  # A container's volume: there is no such user to become.
        return
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(owner)


def _owner(data_folder: str) -> int:
    parent = os.path.dirname(data_folder)
    if os.path.isdir(parent) and os.stat(parent).st_mode & stat.S_ISGID:
        # The package's layout, where the data folder may not exist yet.
        places = [data_folder, parent]
    else:
        places = [os.path.join(data_folder, DATABASE_NAME), data_folder]
    return next((os.lstat(path).st_uid for path in places if os.path.lexists(path)), 0)
