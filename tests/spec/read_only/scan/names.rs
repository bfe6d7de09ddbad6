//! What source files name, with every alias followed to its end.
//!
//! It reads tokens rather than a syntax tree, so a macro's arguments and body are read like any
//! other code. It knows no scopes inside a module: a name means everything that it could mean.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::UseTree;

/// The parts of a path. A library starts with its crate name, and each program is `bin::NAME`.
pub type Path = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub paths: BTreeSet<Path>,
    /// Methods, whatever follows `::`, macros as `name!`, and the attribute `#[path]`.
    pub words: BTreeSet<String>,
    /// From `use` and `type`. Glob imports are under `*`.
    aliases: BTreeMap<String, BTreeSet<Path>>,
}

pub struct Names {
    pub modules: BTreeMap<Path, Module>,
    crates: BTreeSet<String>,
}

pub fn split(path: &str) -> Path {
    path.split("::").map(String::from).collect()
}

impl Names {
    pub fn new(crates: BTreeSet<String>) -> Self {
        Self { modules: BTreeMap::new(), crates }
    }

    pub fn read(&mut self, module: &Path, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        self.modules.entry(module.clone()).or_default();
        let mut index = 0;
        while index < tokens.len() {
            let (before, rest) = tokens.split_at(index);
            index += match rest {
                [keyword, TokenTree::Ident(name), TokenTree::Group(body), ..] if is_token(keyword, "mod") => {
                    self.read(&[module.clone(), vec![name.to_string()]].concat(), body.stream());
                    3
                }
                [TokenTree::Group(group), ..] => {
                    let is_attribute =
                        group.delimiter() == Delimiter::Bracket && before.last().is_some_and(|t| is_token(t, "#"));
                    if is_attribute {
                        self.read_attribute(module, group.stream());
                    }
                    self.read(module, group.stream());
                    1
                }
                _ => self.modules.get_mut(module).unwrap().record_token(before, rest),
            };
        }
    }

    /// serde takes paths as strings, and `#[path]` brings in a file that the scan would not see.
    fn read_attribute(&mut self, module: &Path, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            match (token, &tokens[..index]) {
                (TokenTree::Group(group), _) => self.read_attribute(module, group.stream()),
                (TokenTree::Literal(_), [.., name, _]) if is_token(name, "path") => {
                    self.modules.get_mut(module).unwrap().words.insert("#[path]".into());
                }
                (TokenTree::Literal(_), [.., name, _]) if !is_token(name, "doc") => {
                    let source = syn::parse2::<syn::LitStr>(token.clone().into()).map(|literal| literal.value());
                    self.read(module, source.unwrap_or_default().parse().unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    /// Every absolute path that `path` may stand for in `module`.
    pub fn resolve_path(&self, module: &[String], path: &[String]) -> BTreeSet<Path> {
        let mut found = BTreeSet::new();
        self.resolve_aliases(module, path, &mut Vec::new(), &mut found);
        found
    }

    /// `active_aliases` holds the aliases being followed, since `use memchr::memchr` names itself.
    fn resolve_aliases<'a>(
        &'a self,
        module: &[String],
        path: &[String],
        active_aliases: &mut Vec<&'a Path>,
        found: &mut BTreeSet<Path>,
    ) {
        let Some((first, rest)) = path.split_first() else { return };
        let inner = match first.as_str() {
            "assurance" | "assurance_core" | "assurance_formats" => vec![first.clone()],
            "crate" => module[..if module[0] == "bin" { 2 } else { 1 }].to_vec(),
            "self" => module.to_vec(),
            "super" => module[..module.len() - 1].to_vec(),
            _ => [module, std::slice::from_ref(first)].concat(),
        };
        if self.modules.contains_key(&inner) && !rest.is_empty() {
            if rest[0] != "super" {
                found.insert([&inner, rest].concat());
            }
            self.resolve_aliases(&inner, rest, active_aliases, found);
        }
        if self.crates.contains(first) && !rest.is_empty() && !self.modules.contains_key(&inner) {
            found.insert(path.to_vec());
        } else if first.is_empty() && rest.first().is_some_and(|name| self.crates.contains(name)) {
            found.insert(rest.to_vec());
        }
        let Some(known) = self.modules.get(module) else { return };
        for (name, rest) in [(first.as_str(), rest), ("*", path)] {
            for target in known.aliases.get(name).into_iter().flatten() {
                if !active_aliases.iter().any(|followed| std::ptr::eq(*followed, target)) {
                    active_aliases.push(target);
                    self.resolve_aliases(module, &[target, rest].concat(), active_aliases, found);
                    active_aliases.pop();
                }
            }
        }
    }
}

impl Module {
    /// Notes what starts at `rest[0]`, and returns how many tokens that took.
    fn record_token(&mut self, before: &[TokenTree], rest: &[TokenTree]) -> usize {
        let statement = || rest.iter().take_while(|token| !is_token(token, ";"));
        match rest {
            [keyword, next, ..] if is_token(keyword, "use") && !is_token(next, "<") => {
                let item: TokenStream = statement().cloned().chain(";".parse::<TokenStream>().unwrap()).collect();
                match syn::parse2::<syn::ItemUse>(item) {
                    Ok(item) => self.import(item.leading_colon.iter().map(|_| String::new()).collect(), &item.tree),
                    Err(_) => drop(self.words.insert("$".into())),
                }
                return statement().count();
            }
            [keyword, TokenTree::Ident(name), ..] if is_token(keyword, "type") => {
                let value: Vec<_> = statement().skip_while(|token| !is_token(token, "=")).skip(1).cloned().collect();
                self.aliases.entry(name.to_string()).or_default().insert(parse_path(&value).0);
            }
            [keyword, ..] if is_token(keyword, "extern") || is_token(keyword, "unsafe") => {
                self.words.insert(get_text(keyword));
            }
            [TokenTree::Ident(name), bang, TokenTree::Group(_), ..] if is_token(bang, "!") => {
                self.words.insert(format!("{name}!"));
            }
            _ => {}
        }
        let (path, length) = parse_path(rest);
        match (before, path.as_slice()) {
            (_, []) => return 1,
            ([.., dot], [name, ..]) if is_token(dot, ".") && !ends_in_range(before) => {
                let is_call = rest.get(1).is_some_and(|next| {
                    matches!(next, TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket)
                        || is_token(next, ":")
                });
                self.words.extend(is_call.then(|| name.clone()));
            }
            // Judged by its start, which was noted with the `$`.
            ([.., start @ TokenTree::Ident(_), _, colon, dollar], _)
                if is_token(dollar, "$") && is_token(colon, ":") && !is_keyword(start) => {}
            // A macro that builds a path from its arguments could build any.
            ([.., dollar], [name, _, ..]) if is_token(dollar, "$") && name != "crate" => {
                self.words.insert("$".into());
            }
            _ => drop(self.paths.insert(path.clone())),
        }
        self.words.extend(path.into_iter().skip(1).filter(|part| part != "$"));
        length
    }

    fn import(&mut self, mut path: Path, tree: &UseTree) {
        let name = |ident: &syn::Ident| ident.to_string().trim_start_matches("r#").to_owned();
        let (part, alias) = match tree {
            UseTree::Path(step) => return self.import([path, vec![name(&step.ident)]].concat(), &step.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|item| self.import(path.clone(), item)),
            UseTree::Glob(_) => ("*".into(), None),
            UseTree::Name(leaf) => (name(&leaf.ident), None),
            UseTree::Rename(leaf) => (name(&leaf.ident), Some(name(&leaf.rename))),
        };
        if part != "self" {
            path.push(part);
        }
        self.paths.insert(path.clone());
        let alias = alias.unwrap_or_else(|| path.last().unwrap().clone());
        path.retain(|part| part != "*");
        self.aliases.entry(alias).or_default().insert(path);
    }
}

/// The path that `tokens` start with, and its length in tokens. A leading `::` gives an empty part.
fn parse_path(tokens: &[TokenTree]) -> (Path, usize) {
    let (mut path, mut rest) = match tokens {
        [name @ TokenTree::Ident(_), rest @ ..] if !is_keyword(name) => (vec![get_text(name)], rest),
        _ => (vec![String::new()], tokens),
    };
    while let [TokenTree::Punct(a), b, part, after @ ..] = rest
        && (a.as_char() == ':' && a.spacing() == Spacing::Joint && is_token(b, ":"))
        && (matches!(part, TokenTree::Ident(_)) || is_token(part, "$"))
    {
        path.push(get_text(part));
        rest = after;
    }
    path.truncate(if rest.len() == tokens.len() { 0 } else { path.len() });
    (path, tokens.len() - rest.len())
}

/// `return ::std::…` starts its path after the keyword.
fn is_keyword(token: &TokenTree) -> bool {
    !["crate", "self", "super", "Self"].iter().any(|start| is_token(token, start))
        && syn::parse2::<syn::Ident>(token.clone().into()).is_err()
}

fn ends_in_range(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [.., a, b] if is_token(a, ".") && is_token(b, "."))
}

fn is_token(token: &TokenTree, word: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == word,
        TokenTree::Punct(mark) => word.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn get_text(token: &TokenTree) -> String {
    token.to_string().trim_start_matches("r#").into()
}
