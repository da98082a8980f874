//! `train`, and the training that `expert` may need first.

use std::io::Write;
use std::path::Path;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::{Announcer, Training, announce_with};
use europoly_core::internal::lab::{ExpertHome, Kept, TestResult, Trainer, TrainingReport};
use europoly_core::internal::output::Output;
use europoly_core::internal::text::printable;
use europoly_core::{Error, Result};
use serde_json::json;

use super::figures::{Figures, count, interval};
use super::text::table;
use super::verdict::percent;
use crate::args::TrainArgs;
use crate::language::print_warnings;
use crate::terminal::{say, share_done, stop_on_sigterm, wrap};
use europoly_core::internal::narration::Language;
use europoly_core::tr;

/// Tells of a training on first use on standard error, with a bar if that is a terminal.
pub struct Announcement(pub Language);

impl Announcer for Announcement {
    fn begin(&self) -> Box<dyn FnMut(f64)> {
        writeln!(anstream::stderr(), "{}", wrap(&tr!(self.0, "training"), 2)).ok();
        Box::new(share_done())
    }

    fn warn(&self, warning: &Error) {
        print_warnings(std::slice::from_ref(warning), self.0);
    }
}

pub fn announce(language: Language) {
    announce_with(Announcement(language));
}

pub fn command(args: &TrainArgs) -> Result<()> {
    let training = Training::new(args.seconds, args.games, args.setup.seed(), args.threads)?;
    if args.out.as_deref() == Some(Path::new("-")) {
        return Err(Error::usage("an expert is not text; give -o a file"));
    }
    let options = args.setup.for_batch()?;
    let against = args.against.as_deref().map(str::parse).transpose()?;
    let output = args.out.as_deref().map(Output::for_expert).transpose()?;
    let mut trainer = Trainer::new(&options, training, against)?;
    if let Some(start) = &args.from {
        trainer = trainer.starting_from(&Agent::parse_expert(start)?)?;
    }
    print_warnings(&trainer.warnings(), Language::En);
    let home = match output {
        Some(output) => ExpertHome::File(output),
        None if args.against.is_none() => ExpertHome::Store,
        // An expert that learnt to beat one bot is not the expert of the rules.
        None => ExpertHome::Nowhere,
    };
    let is_for_store = matches!(home, ExpertHome::Store);

    stop_on_sigterm();
    let trained = trainer.train(&mut share_done());
    if !trainer.has_learnt(&trained) {
        return trained;
    }
    let Kept {
        file,
        failure,
        is_in_store,
        ..
    } = trainer.keep(home);
    if let (Some(failure), None) = (&failure, &file) {
        return Err(failure.clone());
    }
    print_warnings(failure.as_slice(), Language::En);
    let kept = match &file {
        Some(_) if is_in_store => "It is now the `expert` of this setup.".into(),
        Some(file) => format!("It is in {}.", printable(&file.display().to_string())),
        None if is_for_store => {
            "It is not kept, since the `expert` of this setup has learnt from more games.".into()
        }
        None => "It is not kept; -o names a file for it.".into(),
    };
    if trained.is_err() {
        writeln!(
            anstream::stderr(),
            "Stopped after {} games. {kept}",
            count(trainer.expert().games())
        )
        .ok();
        return trained;
    }
    let report = trainer.test(file.as_deref())?;
    if args.json {
        say(json!(report))
    } else {
        say(text(&report, &kept))
    }
}

fn text(report: &TrainingReport, kept: &str) -> String {
    let row = |result: &TestResult| {
        [
            printable(&result.against),
            percent(result.rate.win_rate),
            interval(&result.rate),
            count(result.games),
        ]
    };
    let mut rows: Vec<_> = report.results.iter().map(row).collect();
    let mut verdict = String::new();
    if let Some(assessment) = &report.verdict {
        let half = &assessment.half;
        rows.push([
            format!("itself at {} games", count(assessment.half_games)),
            percent(half.win_rate),
            interval(&half.rate()),
            count(half.games),
        ]);
        verdict = format!("\n\n{}", wrap(&assessment.in_words(), 0));
    }
    let table = table(&Figures::new(
        "lrrr",
        ["Against", "Wins", "95% interval", "Games"],
        rows,
    ));
    let TrainingReport {
        games,
        earlier_games,
        seconds,
        seed,
        players,
        ..
    } = report;
    let in_all = match earlier_games {
        0 => String::new(),
        _ => format!(", which makes {}", count(*games)),
    };
    format!(
        "Trained on {} games of seed {seed} in {seconds:.1} seconds{in_all}.\n{kept}\n\n{table}\nFresh games for {players}, from every seat; an equal share is {}.{verdict}",
        count(games - earlier_games),
        percent(1.0 / *players as f64)
    )
}
