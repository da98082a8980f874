//! The lab's runs, with the files that they write. Each opens its files before it plays a game.

use std::path::Path;

use europoly_core::game::Setup;
use europoly_core::lab::{self, Batch, Comparison, Point, Progress, Report, Sweep};
use europoly_core::output::Output;
use europoly_core::{Error, Result};

use super::{csv::Csv, page};

pub struct Files {
    csv: Option<Csv>,
    page: Option<Output>,
}

impl Files {
    pub fn open(csv: Option<&Path>, html: Option<&Path>) -> Result<Self> {
        if let (Some(csv), Some(html)) = (csv, html)
            && std::path::absolute(csv).ok() == std::path::absolute(html).ok()
        {
            return Err(Error::usage("the CSV and the page cannot be the same file"));
        }
        Ok(Self {
            csv: csv.map(Output::create).transpose()?.map(Csv::new),
            page: html.map(Output::create).transpose()?,
        })
    }

    /// A page draws on the detail.
    fn wanting(&self, batch: &Batch) -> Batch {
        Batch { detail: batch.detail || self.page.is_some(), ..*batch }
    }

    fn finish(self, page: impl FnOnce() -> Result<String>) -> Result<()> {
        self.page.map(|file| file.finish_with(&page()?)).transpose()?;
        self.csv.map_or(Ok(()), Csv::finish)
    }

    pub fn simulate(mut self, setup: &Setup, batch: &Batch, progress: Progress) -> Result<Report> {
        let batch = &self.wanting(batch);
        let tally = lab::simulate(setup, batch, &mut |outcomes| {
            progress(outcomes.len() as u64);
            self.csv.as_mut().map_or(Ok(()), |csv| csv.games(setup, batch, outcomes))
        })?;
        let report = tally.report(setup, batch);
        self.finish(|| page::report(&report, setup, batch)).map(|()| report)
    }

    pub fn compare(
        mut self,
        sides: [&Setup; 2],
        batch: &Batch,
        skill: Option<u64>,
        to: Progress,
    ) -> Result<Comparison> {
        let comparison = lab::compare(sides[0], sides[1], &self.wanting(batch), skill, to)?;
        self.csv.as_mut().map(|csv| csv.differences(&comparison.differences)).transpose()?;
        self.finish(|| page::comparison(&comparison, sides)).map(|()| comparison)
    }

    pub fn sweep(mut self, sweep: &Sweep, batch: &Batch, progress: Progress) -> Result<Vec<Point>> {
        let points = sweep.run(batch, progress)?;
        self.csv.as_mut().map(|csv| csv.points(&points)).transpose()?;
        self.finish(|| page::sweep(&points)).map(|()| points)
    }
}
