//! The play-test lab's runs, with the files that they write. Each opens its files before it plays a game.

pub(crate) mod commands;
mod figures;
mod page;
mod plots;
mod sheet;
mod text;
mod verdict;

use std::path::Path;

use europoly_core::game::Setup;
use europoly_core::lab::{self, Batch, Comparison, Point, Progress, Report, Sweep};
use europoly_core::output::Output;
use europoly_core::{Error, Result};

use sheet::Sheet;

pub struct Files {
    sheet: Option<Sheet>,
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
            sheet: csv.map(Output::create).transpose()?.map(Sheet::new),
            page: html.map(Output::create).transpose()?,
        })
    }

    /// A page draws on the detail.
    fn wanting(&self, batch: &Batch) -> Batch {
        Batch { detail: batch.detail || self.page.is_some(), ..*batch }
    }

    fn finish(self, page: impl FnOnce() -> Result<String>) -> Result<()> {
        self.page.map(|file| file.finish_with(&page()?)).transpose()?;
        self.sheet.map_or(Ok(()), Sheet::finish)
    }

    pub fn simulate(mut self, setup: &Setup, batch: &Batch, progress: Progress) -> Result<Report> {
        let batch = &self.wanting(batch);
        let tally = lab::simulate(setup, batch, &mut |outcomes| {
            progress(outcomes.len() as u64);
            self.sheet.as_mut().map_or(Ok(()), |sheet| sheet.games(setup, batch, outcomes))
        })?;
        let report = tally.report(setup, batch);
        self.finish(|| page::report(&report, setup, batch)).map(|()| report)
    }

    pub fn compare(
        mut self,
        sides: [&Setup; 2],
        batch: &Batch,
        skill: Option<u64>,
        progress: Progress,
    ) -> Result<Comparison> {
        let comparison = lab::compare(sides[0], sides[1], &self.wanting(batch), skill, progress)?;
        self.sheet.as_mut().map(|sheet| sheet.differences(&comparison.differences)).transpose()?;
        self.finish(|| page::comparison(&comparison, sides)).map(|()| comparison)
    }

    pub fn sweep(mut self, sweep: &Sweep, batch: &Batch, progress: Progress) -> Result<Vec<Point>> {
        let points = sweep.run(batch, progress)?;
        self.sheet.as_mut().map(|sheet| sheet.points(&points)).transpose()?;
        self.finish(|| page::sweep(&points)).map(|()| points)
    }
}
