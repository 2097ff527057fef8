//! A server's refusal in our own words, from the client's report of it.

use std::fmt;

/// What the client's report says of a request, and the right that such a request needs.
const RIGHTS: [(&str, &str); 5] = [
    ("list-type=2", "s3:ListBucket"),
    ("?delete", "s3:DeleteObject"),
    ("performing PUT", "s3:PutObject"),
    ("performing GET", "s3:GetObject"),
    ("performing HEAD", "s3:GetObject"),
];

/// It has only the status and the code of the reply. The rest may repeat a key, even one that the
/// instance supplied and that is unknown here.
pub(super) struct Refusal<'a> {
    /// The store, or a server that hands out credentials.
    server: Option<&'a str>,
    right: Option<&'static str>,
    status: Option<&'a str>,
    code: Option<&'a str>,
}

impl<'a> Refusal<'a> {
    /// `None` unless `report` quotes a reply.
    pub(super) fn parse(report: &'a str) -> Option<Self> {
        let (request, reply) = report.split_once("Server returned ")?;
        let server = request.split_once("://").and_then(|(_, it)| it.split(['/', '?', ' ']).next());
        let right = RIGHTS.iter().find(|(words, _)| request.contains(words)).map(|it| it.1);
        let status =
            reply.strip_prefix("non-2xx status code: ").and_then(|it| it.split(':').next());
        let code = reply.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next());
        let code =
            code.filter(|code| code.len() < 60 && code.bytes().all(|it| it.is_ascii_alphabetic()));
        Some(Self { server, right, status, code })
    }

    pub(super) fn is_denial(&self) -> bool {
        self.status.is_some_and(|status| status.starts_with("401") || status.starts_with("403"))
    }

    pub(super) fn advice(&self) -> Option<String> {
        Some(match (self.code, self.right) {
            (Some("NoSuchBucket"), _) => "check the bucket's name, or create the bucket".into(),
            _ if !self.is_denial() => return None,
            (None | Some("AccessDenied"), Some(right)) => {
                format!("check the credentials, and that they allow {right}")
            }
            _ => "check the credentials and what they allow".into(),
        })
    }
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let server = self.server.unwrap_or("the server");
        write!(f, "{server} answered {}", self.status.unwrap_or("with an error"))?;
        self.code.map_or(Ok(()), |code| write!(f, " ({code})"))
    }
}
