//! Telling a setup's players apart in a report.

use super::Agent;
use super::description::POLICY;

/// The players that a report counts as one, such as all the `buyer`s at a table.
pub(crate) struct Entrant {
    pub name: String,
    /// Indices into the setup's players.
    pub players: Vec<usize>,
}

/// Groups `agents` by name, in the order of their first seats.
pub(crate) fn entrants(agents: &[Agent]) -> Vec<Entrant> {
    let mut entrants: Vec<Entrant> = Vec::new();
    for index in 0..agents.len() {
        let name = distinct_name(agents, index);
        match entrants.iter_mut().find(|entrant| entrant.name == name) {
            Some(entrant) => entrant.players.push(index),
            None => entrants.push(Entrant {
                name,
                players: vec![index],
            }),
        }
    }
    entrants
}

/// Several unnamed policies are numbered. Two files with the same stem go by their paths.
fn distinct_name(agents: &[Agent], index: usize) -> String {
    let agent = &agents[index];
    let is_unnamed_policy = |agent: &Agent| agent.spelling() == POLICY && agent.name() == POLICY;
    let unnamed_policies = |among: &[Agent]| {
        among
            .iter()
            .filter(|other| is_unnamed_policy(other))
            .count()
    };
    if is_unnamed_policy(agent) && unnamed_policies(agents) > 1 {
        return format!("{POLICY} {}", unnamed_policies(&agents[..=index]));
    }
    let is_namesake =
        |other: &Agent| other.name() == agent.name() && other.spelling() != agent.spelling();
    if agents.iter().any(is_namesake) {
        agent.spelling()
    } else {
        agent.name()
    }
}
