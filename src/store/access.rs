//! Who may read and write a file, which replacing it must neither ignore nor change.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// A rename asks only for the right to write the folder, so the file's own is checked here.
pub(crate) fn check_writable(target: &Path) -> io::Result<()> {
    let Ok(metadata) = target.metadata() else { return Ok(()) };
    let is_denied = |error: io::Error| error.kind() == ErrorKind::PermissionDenied;
    // The system would let root write a file that is marked read-only.
    if metadata.permissions().readonly()
        || File::options().write(true).open(target).is_err_and(is_denied)
    {
        let message = "no permission to write the file, which is read-only; allow that with chmod, \
                       or work on a copy";
        return Err(io::Error::new(ErrorKind::PermissionDenied, message));
    }
    Ok(())
}

/// Gives `draft` the owner, group, extended attributes and permissions of `target`, if that exists.
pub(crate) fn copy_access(target: &Path, draft: &File) -> io::Result<()> {
    let Ok(old) = target.metadata() else { return Ok(()) };
    #[cfg(unix)]
    {
        unix::copy_owner(&old, draft)?;
        unix::copy_attributes(target, draft)?;
    }
    draft.set_permissions(old.permissions())
}

#[cfg(unix)]
mod unix {
    use std::ffi::{OsStr, OsString};
    use std::fs::{File, Metadata};
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use xattr::{FileExt, XAttrs};

    /// Linux keeps a file's ACL in this attribute.
    const ACL: &str = "system.posix_acl_access";

    /// The kernel derives these from the contents.
    const DERIVED: [&str; 2] = ["security.ima", "security.evm"];

    pub(super) fn copy_owner(old: &Metadata, draft: &File) -> io::Result<()> {
        let group_has_own_rights = (old.mode() >> 3) & 0o7 != old.mode() & 0o7;
        if draft.metadata()?.gid() != old.gid()
            && let Err(error) = fchown(draft, None, Some(old.gid()))
            && group_has_own_rights
        {
            return Err(cannot_keep(&format!("group {}", old.gid()), &error));
        }
        // Only a privileged writer may give a file away.
        let _ = fchown(draft, Some(old.uid()), None);
        Ok(())
    }

    pub(super) fn copy_attributes(target: &Path, draft: &File) -> io::Result<()> {
        let kept = names(xattr::list(target))?;
        // A new file inherits its folder's default ACL.
        let has_acl = |names: &[OsString]| names.iter().any(|name| name == ACL);
        if has_acl(&names(draft.list_xattr())?) && !has_acl(&kept) {
            draft.remove_xattr(ACL).map_err(|error| cannot_keep("permissions", &error))?;
        }
        for name in kept {
            if !DERIVED.iter().any(|derived| name == *derived) {
                copy_attribute(target, draft, &name).map_err(|error| {
                    cannot_keep(&format!("attribute {}", name.display()), &error)
                })?;
            }
        }
        Ok(())
    }

    fn copy_attribute(target: &Path, draft: &File, name: &OsStr) -> io::Result<()> {
        match xattr::get(target, name)? {
            // Setting a security label may be forbidden even where it is already right.
            Some(value) if draft.get_xattr(name)?.as_ref() != Some(&value) => {
                draft.set_xattr(name, &value)
            }
            _ => Ok(()),
        }
    }

    fn names(listed: io::Result<XAttrs>) -> io::Result<Vec<OsString>> {
        match listed {
            Ok(names) => Ok(names.collect()),
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    fn cannot_keep(what: &str, cause: &io::Error) -> io::Error {
        let message = format!(
            "cannot keep its {what}: {cause}; write it as a user who may set that, or work on a copy"
        );
        io::Error::new(cause.kind(), message)
    }
}
