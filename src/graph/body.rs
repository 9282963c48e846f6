//! The named nodes of a graph or a function: parsed, and put in an order in which they can be lowered.

use super::catalog;
use super::document::{Entry, Item, Value};
use super::expression::{self, Action, Call, Token};
use super::source::{Problem, Problems};
use rustc_hash::FxHashMap;

pub struct Node {
    pub name: String,
    pub at: usize,
    /// Empty if the node could not be parsed.
    pub code: Vec<Token>,
}

#[derive(Default)]
pub struct Body {
    pub nodes: Vec<Node>,
    pub by_name: FxHashMap<String, usize>,
    /// Each node comes after those that it names.
    pub order: Vec<usize>,
}

impl Body {
    pub fn new(entries: &[Entry], reader: &NodeReader, problems: &mut Problems) -> Self {
        let node = |entry: &Entry| {
            let code = problems.keep(reader.read(&entry.item).map_err(|problem| problem.within(&entry.key)));
            Node { name: entry.key.clone(), at: entry.at, code: code.unwrap_or_default() }
        };
        let nodes: Vec<Node> = entries.iter().map(node).collect();
        let by_name = nodes.iter().enumerate().map(|(index, node)| (node.name.clone(), index)).collect();
        let mut body = Self { nodes, by_name, order: Vec::new() };
        let needs: Vec<Vec<usize>> = body.nodes.iter().map(|node| body.named_in(&node.code).collect()).collect();
        body.order = dependency_order(&needs, |cycle| {
            let path = describe_cycle(cycle, |index| &body.nodes[index].name);
            let first = &body.nodes[cycle[0]];
            problems.0.push(
                Problem::new(first.at, format!("these nodes form a cycle: {path}; break it")).within(&first.name),
            );
        });
        body
    }

    /// Marks every node that a marked one reads, directly or not.
    pub fn mark_read(&self, is_marked: &mut [bool]) {
        for &index in self.order.iter().rev() {
            if is_marked[index] {
                self.named_in(&self.nodes[index].code).for_each(|need| is_marked[need] = true);
            }
        }
    }

    /// The nodes of this body that some code names.
    fn named_in<'a>(&'a self, code: &'a [Token]) -> impl Iterator<Item = usize> + 'a {
        code.iter().filter_map(|token| match &token.action {
            Action::Name(name) => self.by_name.get(&**name).copied(),
            _ => None,
        })
    }
}

/// Orders items after all that they need, and reports the first cycle. It keeps its own stack, for long chains.
pub fn dependency_order(needs: &[Vec<usize>], mut report_cycle: impl FnMut(&[usize])) -> Vec<usize> {
    let (mut order, mut path, mut is_reported) = (Vec::new(), Vec::new(), false);
    let (mut followed, mut is_open) = (vec![None::<usize>; needs.len()], vec![false; needs.len()]);
    for start in 0..needs.len() {
        path.extend(followed[start].is_none().then_some(start));
        while let Some(&item) = path.last() {
            let next = followed[item].unwrap_or(0);
            (followed[item], is_open[item]) = (Some(next + 1), true);
            match needs[item].get(next) {
                Some(&need) if followed[need].is_none() => path.push(need),
                Some(&need) if is_open[need] && !is_reported => {
                    is_reported = true;
                    report_cycle(&path[path.iter().position(|&open| open == need).unwrap_or(0)..]);
                }
                Some(_) => {}
                None => {
                    is_open[item] = false;
                    order.extend(path.pop());
                }
            }
        }
    }
    order
}

pub fn describe_cycle<'a>(cycle: &[usize], name: impl Fn(usize) -> &'a String) -> String {
    let mut names: Vec<&str> = cycle.iter().take(12).map(|&index| name(index).as_str()).collect();
    names.extend((cycle.len() > names.len()).then_some("…"));
    format!("{} → {}", names.join(" → "), names[0])
}

/// Turns each form of a node (table, expression, number or vector) into the same tokens.
pub struct NodeReader<'a> {
    pub source: &'a str,
    pub is_function: &'a dyn Fn(&str) -> bool,
}

impl NodeReader<'_> {
    pub fn read(&self, item: &Item) -> Result<Vec<Token>, Problem> {
        let mut code = Vec::new();
        self.append(item, &mut code).map(|()| code)
    }

    fn append(&self, item: &Item, code: &mut Vec<Token>) -> Result<(), Problem> {
        let mut at = item.at;
        let action = match &item.value {
            Value::Text(text) => return expression::parse(text, places(self.source, item.at, text), code),
            Value::Number(..) => Action::Number(item.number()?),
            Value::Flag(flag) => Action::Flag(*flag),
            Value::List(items) => {
                items.iter().try_for_each(|item| self.append(item, code))?;
                Action::Vector(items.len())
            }
            Value::Table(entries) => {
                let kind = item.required("type")?;
                at = kind.at;
                self.table(kind.text()?, entries, code)?
            }
            Value::Other(_) => return Err(item.expected("a number, a vector, an expression or a table")),
        };
        code.push(Token { at, action });
        Ok(())
    }

    fn table(&self, kind: &str, entries: &[Entry], code: &mut Vec<Token>) -> Result<Action, Problem> {
        let node = catalog::find(kind).filter(|_| !(self.is_function)(kind));
        let mut named = Vec::new();
        for Entry { key, at, item } in entries.iter().filter(|entry| entry.key != "type") {
            match &item.value {
                Value::Text(word) if node.is_some_and(|node| node.takes_word(key)) => {
                    code.push(Token { at: item.at, action: Action::WordOrInput(word.trim_matches('\'').into()) });
                }
                _ => self.append(item, code)?,
            }
            named.push((key.clone(), *at));
        }
        Ok(Action::Call(Box::new(Call { name: kind.into(), positional: 0, named })))
    }
}

/// Maps rising offsets in a string's value to the file, where the string is quoted and may hold escapes.
fn places<'a>(source: &'a str, start: usize, value: &'a str) -> impl FnMut(usize) -> usize + 'a {
    let (mut matched, mut at) = (0, start + 1);
    let skip_to = move |at: usize, c: char| {
        let near = source.get(at..).unwrap_or_default().char_indices().take(64);
        near.take_while(|&(_, found)| found == c || !found.is_alphanumeric() || "nrt".contains(found))
            .find(|&(_, found)| found == c)
            .map_or(at, |(skipped, _)| at + skipped)
    };
    move |offset| {
        for c in value.get(matched..offset).unwrap_or_default().chars().filter(|c| !c.is_whitespace()) {
            at = skip_to(at, c) + c.len_utf8();
        }
        matched = matched.max(offset);
        value[matched..].chars().next().map_or(at, |next| skip_to(at, next))
    }
}
