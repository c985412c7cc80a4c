"""Tell whether a folder is on a file system that other machines may share."""

import os
from pathlib import Path

import psutil

_NETWORK_TYPES = (
    *("nfs", "cifs", "smb", "afs", "afpfs", "webdav", "9p", "virtiofs", "vboxsf"),
    *("ceph", "glusterfs", "lustre", "gpfs", "beegfs", "panfs", "gfs2", "ocfs2", "sshfs"),
)


def is_on_network(folder: Path) -> bool:
    real = Path(os.path.realpath(folder))
    mounts = [mount for mount in psutil.disk_partitions(all=True) if real.is_relative_to(mount.mountpoint)]
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)  # a later one covers
    return innermost is not None and innermost.fstype.removeprefix("fuse.").startswith(_NETWORK_TYPES)
