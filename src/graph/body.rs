//! The named nodes of a graph or a function: parsed, and put in an order in which they can be lowered.

use super::document::Entry;
use super::expression::{Action, Token};
use super::reader::NodeReader;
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
