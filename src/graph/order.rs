//! A topological sort by depth-first search, for nodes that read nodes and for functions that call functions.
//!
//! Items are indices. The search has its own stack, since a chain of 100,000 nodes would overflow the thread's.

/// The most names that the description of a cycle lists.
const MAX_NAMES_IN_CYCLE: usize = 12;

pub struct Sorted {
    /// All items, each after its dependencies. A dependency that would close a cycle is ignored.
    pub order: Vec<usize>,
    /// The first cycle that was found. Each item depends on the next, and the last on the first.
    pub cycle: Option<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unvisited,
    OnPath,
    Sorted,
}

/// An item on the search's current path.
struct Frame {
    item: usize,
    /// How many of its dependencies have been followed.
    followed: usize,
}

/// Sorts items, where `dependencies[item]` lists the items that must come before that one.
pub fn topological_sort(dependencies: &[Vec<usize>]) -> Sorted {
    let mut sorted = Sorted { order: Vec::new(), cycle: None };
    let mut states = vec![State::Unvisited; dependencies.len()];
    let mut path = Vec::new();

    for start in 0..dependencies.len() {
        if states[start] != State::Unvisited {
            continue;
        }
        states[start] = State::OnPath;
        path.push(Frame { item: start, followed: 0 });

        while let Some(frame) = path.last_mut() {
            let Some(&dependency) = dependencies[frame.item].get(frame.followed) else {
                states[frame.item] = State::Sorted;
                sorted.order.push(frame.item);
                path.pop();
                continue;
            };
            frame.followed += 1;

            match states[dependency] {
                State::Unvisited => {
                    states[dependency] = State::OnPath;
                    path.push(Frame { item: dependency, followed: 0 });
                }
                State::OnPath if sorted.cycle.is_none() => {
                    let items = path.iter().map(|frame| frame.item);
                    sorted.cycle = Some(items.skip_while(|&item| item != dependency).collect());
                }
                State::OnPath | State::Sorted => {}
            }
        }
    }
    sorted
}

/// Writes a cycle as `a → b → a`.
pub fn describe_cycle<'a>(cycle: &[usize], name_of: impl Fn(usize) -> &'a str) -> String {
    let mut names: Vec<&str> = cycle.iter().take(MAX_NAMES_IN_CYCLE).map(|&item| name_of(item)).collect();
    if cycle.len() > MAX_NAMES_IN_CYCLE {
        names.push("…");
    }
    names.push(name_of(cycle[0]));
    names.join(" → ")
}
