//! Finds the definition in a file, and its sections.

use fewest_diagnostics::diagnostic::{Error, Errors, Result};
use fewest_diagnostics::source::Span;

use super::refused;
use crate::tree::{Form, Forms, Tree};

const OF_DOMAIN: &[&str] = &[":requirements", ":types", ":constants", ":predicates", ":functions", ":action"];
const OF_PROBLEM: &[&str] = &[":domain", ":requirements", ":objects", ":init", ":goal", ":metric"];

/// A domain or a problem.
pub(super) struct Definition<'t> {
    sort: &'static str,
    pub(super) name: Form<'t>,
    /// Each with its keyword, and where that stands.
    sections: Vec<(&'t str, Span, Forms<'t>)>,
}

impl<'t> Definition<'t> {
    /// The one `domain` or `problem` of a file, which may also hold the other.
    pub(super) fn find(tree: &'t Tree, sort: &'static str, errors: &mut Errors) -> Result<Self> {
        let (wanted, mut own, mut other) = (format!("`(define ({sort} NAME) ...)`"), None, None);
        for form in tree.forms() {
            let mut forms = match form.as_call(&wanted)? {
                // The files of the first competitions were also Lisp.
                ("in-package", _) => continue,
                ("define", forms) => forms,
                (word, _) if word.starts_with(':') => {
                    return Err(Error::at(form.head(), "this section stands outside the `define`")
                        .help("there may be one `)` too many before it"));
                }
                _ => return Err(form.as_list(&wanted)?.expect(&wanted)?.unexpected(&wanted)),
            };
            let title = forms.expect(&format!("`({sort} NAME)`"))?;
            match title.as_call(&format!("`({sort} NAME)`"))? {
                (word, name) if word == sort && own.is_none() => own = Some((name.only("a name")?, forms)),
                (word, _) if word == sort => return Err(Error::at(title.span(), format!("this is a second {sort}"))),
                (word @ ("domain" | "problem"), _) => other = Some((word, title.span())),
                _ => return Err(Error::at(title.head(), format!("expected `{sort}`"))),
            }
        }
        let (name, forms) = own.ok_or_else(|| match other {
            Some((word, span)) => Error::at(span, format!("this is a {word}, where a {sort} is wanted"))
                .help("give the domain first, and then the problem"),
            None => Error::at(tree.forms().close, format!("expected {wanted}, but the file has nothing")),
        })?;
        name.word().ok_or_else(|| name.unexpected("a name"))?;
        let known = if sort == "domain" { OF_DOMAIN } else { OF_PROBLEM };
        let section = |form: Form<'t>| match form.as_call(&format!("a section, such as `({} ...)`", known[3]))? {
            (word, forms) if known.contains(&word) => Ok((word, form.head(), forms)),
            (word, _) => {
                Err(refused::unknown(&format!("section of a {sort} called"), word, form.head(), known.iter().copied()))
            }
        };
        let sections = forms.filter_map(|form| errors.keep(section(form)).transpose()).collect::<Result<_>>()?;
        Ok(Self { sort, name, sections })
    }

    /// What each section with a keyword holds.
    pub(super) fn all(&self, keyword: &'static str) -> impl Iterator<Item = Forms<'t>> {
        self.sections.iter().filter(move |section| section.0 == keyword).map(|section| section.2.clone())
    }

    /// The same for a section that may be there only once.
    pub(super) fn once(&self, keyword: &str) -> Result<Option<Forms<'t>>> {
        let mut own = self.sections.iter().filter(|section| section.0 == keyword);
        match (own.next(), own.next()) {
            (Some(first), Some(second)) => {
                Err(Error::at(second.1, format!("this is a second `{keyword}`")).related(first.1, "the first is here"))
            }
            (first, _) => Ok(first.map(|section| section.2.clone())),
        }
    }

    /// The same for one that must be there.
    pub(super) fn needed(&self, keyword: &str) -> Result<Forms<'t>> {
        self.once(keyword)?.ok_or_else(|| Error::at(self.name.span(), format!("this {} has no `{keyword}`", self.sort)))
    }
}
