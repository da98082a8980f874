//! The lab's runs, with the files that they write. Each opens its files before it plays a game.

use std::path::Path;

use europoly_core::game::Setup;
use europoly_core::lab::{
    Audit, Auditor, Batch, Comparison, Point, Progress, Report, Steadying, Sweep,
};
use europoly_core::output::Output;
use europoly_core::{Error, Result};

use super::{csv::Csv, page};

pub struct Files {
    csv: Option<Csv>,
    page: Option<Output>,
}

impl Files {
    pub fn open(csv: Option<&Path>, html: Option<&Path>) -> Result<Self> {
        let csv = csv.map(Output::create).transpose()?;
        let page = html.map(Output::create).transpose()?;
        if csv
            .iter()
            .zip(&page)
            .any(|(csv, page)| csv.clashes_with(page))
        {
            return Err(Error::usage("the CSV and the page cannot be the same file"));
        }
        Ok(Self {
            csv: csv.map(Csv::new),
            page,
        })
    }

    /// Fails if a file would replace one that the setups were read from.
    fn spare<'a>(&self, setups: impl IntoIterator<Item = &'a Setup>) -> Result<()> {
        let outputs = || self.csv.iter().map(|csv| &csv.file).chain(&self.page);
        setups
            .into_iter()
            .try_for_each(|setup| outputs().try_for_each(|output| output.spare(setup.files())))
    }

    /// A page draws on the detail.
    fn wanting(&self, batch: &Batch) -> Batch {
        Batch {
            detail: batch.detail || self.page.is_some(),
            ..*batch
        }
    }

    fn finish(self, page: impl FnOnce() -> Result<String>) -> Result<()> {
        self.page
            .map(|file| file.finish_with(&page()?))
            .transpose()?;
        self.csv.map_or(Ok(()), Csv::finish)
    }

    pub fn simulate(self, setup: &Setup, batch: &Batch, progress: Progress) -> Result<Report> {
        self.simulate_steadily(setup, batch, Steadying::default(), progress)
    }

    pub fn simulate_steadily(
        mut self,
        setup: &Setup,
        batch: &Batch,
        steadying: Steadying,
        progress: Progress,
    ) -> Result<Report> {
        self.spare([setup])?;
        let batch = &self.wanting(batch);
        let report = steadying.report(setup, batch, &mut |outcomes| {
            progress(outcomes.len() as u64);
            self.csv
                .as_mut()
                .map_or(Ok(()), |csv| csv.games(setup, batch, outcomes))
        })?;
        self.finish(|| page::report(&report, setup, batch, steadying))
            .map(|()| report)
    }

    pub fn compare(
        self,
        sides: [&Setup; 2],
        batch: &Batch,
        skill: Option<u64>,
        to: Progress,
    ) -> Result<Comparison> {
        self.compare_steadily(sides, batch, skill, Steadying::default(), to)
    }

    pub fn compare_steadily(
        mut self,
        sides: [&Setup; 2],
        batch: &Batch,
        skill: Option<u64>,
        steadying: Steadying,
        to: Progress,
    ) -> Result<Comparison> {
        self.spare(sides)?;
        let comparison = steadying.compare(sides, &self.wanting(batch), skill, to)?;
        self.csv
            .as_mut()
            .map(|csv| csv.differences(&comparison.differences))
            .transpose()?;
        self.finish(|| page::comparison(&comparison, sides, steadying))
            .map(|()| comparison)
    }

    pub fn audit(self, auditor: &Auditor, progress: &mut dyn FnMut(f64)) -> Result<Audit> {
        self.spare([auditor.setup()])?;
        let audit = auditor.run(progress)?;
        self.finish(|| page::audit(&audit, auditor.setup()))
            .map(|()| audit)
    }

    pub fn sweep(mut self, sweep: &Sweep, batch: &Batch, progress: Progress) -> Result<Vec<Point>> {
        self.spare(sweep.setups())?;
        let points = sweep.run(batch, progress)?;
        self.csv
            .as_mut()
            .map(|csv| csv.points(&points))
            .transpose()?;
        self.finish(|| page::sweep(&points)).map(|()| points)
    }
}
