//! The lab's runs, with the files that they write. Each opens its files before it plays a game.

use std::path::Path;

use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{
    self, Audit, Auditor, Comparison, Experiment, Point, Progress, Report, Sweep, Tally,
};
use europoly_core::internal::output::Output;
use europoly_core::{Error, Result};

use super::csv::{Csv, csv_rows};
use super::page;

pub struct Files {
    csv: Option<Csv>,
    page: Option<Output>,
}

impl Files {
    pub fn open(csv: Option<&Path>, html: Option<&Path>) -> Result<Self> {
        let csv = csv.map(Output::create).transpose()?;
        let page = html.map(Output::create).transpose()?;
        if let (Some(csv), Some(page)) = (&csv, &page)
            && csv.clashes_with(page)
        {
            return Err(Error::usage("the CSV and the page cannot be the same file"));
        }
        Ok(Self {
            csv: csv.map(Csv::new),
            page,
        })
    }

    pub fn simulate(
        mut self,
        setup: &Setup,
        experiment: &Experiment,
        progress: Progress,
    ) -> Result<Report> {
        self.spare([setup])?;
        let experiment = self.with_detail_for_page(experiment);
        let report = lab::simulate(setup, &experiment, &mut |outcomes| {
            progress(outcomes.len() as u64);
            match &mut self.csv {
                Some(csv) => csv.games(setup, &csv_rows(setup, experiment.batch.seed, outcomes)?),
                None => Ok(()),
            }
        })?;
        self.finish(|| page::report(&report, setup, &experiment))?;
        Ok(report)
    }

    /// [`Files::simulate`] for games that are played elsewhere. `next_shard` gives each shard's tally
    /// and CSV rows in order, and then `None`.
    pub fn gather(
        mut self,
        setup: &Setup,
        experiment: &Experiment,
        mut next_shard: impl FnMut() -> Result<Option<(Tally, Vec<u8>)>>,
    ) -> Result<Report> {
        self.spare([setup])?;
        let mut total = Tally::default();
        while let Some((tally, rows)) = next_shard()? {
            total.merge(tally);
            if let Some(csv) = &mut self.csv {
                csv.games(setup, &rows)?;
            }
        }
        let report = Report::new(&total, setup, experiment);
        self.finish(|| page::report(&report, setup, experiment))?;
        Ok(report)
    }

    /// `sides` are the base and the variant.
    pub fn compare(
        mut self,
        sides: [&Setup; 2],
        experiment: &Experiment,
        skill_games: Option<u64>,
        progress: Progress,
    ) -> Result<Comparison> {
        self.spare(sides)?;
        let [base, variant] = sides;
        let experiment = self.with_detail_for_page(experiment);
        let comparison = lab::compare(base, variant, &experiment, skill_games, progress)?;
        if let Some(csv) = &mut self.csv {
            csv.differences(&comparison.differences)?;
        }
        self.finish(|| page::comparison(&comparison, sides, experiment.variance))?;
        Ok(comparison)
    }

    pub fn audit(self, auditor: &Auditor, progress: &mut dyn FnMut(f64)) -> Result<Audit> {
        self.spare([auditor.setup()])?;
        let audit = auditor.run(progress)?;
        self.finish(|| page::audit(&audit, auditor.setup()))?;
        Ok(audit)
    }

    pub fn sweep(
        mut self,
        sweep: &Sweep,
        experiment: &Experiment,
        progress: Progress,
    ) -> Result<Vec<Point>> {
        self.spare(sweep.setups())?;
        let points = sweep.run(experiment, progress)?;
        if let Some(csv) = &mut self.csv {
            csv.points(&points)?;
        }
        self.finish(|| page::sweep(&points, sweep, experiment))?;
        Ok(points)
    }

    /// Fails if a file would replace one that the setups were read from.
    fn spare<'a>(&self, setups: impl IntoIterator<Item = &'a Setup>) -> Result<()> {
        for setup in setups {
            for output in self.csv.iter().map(|csv| &csv.file).chain(&self.page) {
                output.spare(setup.files())?;
            }
        }
        Ok(())
    }

    /// A page's plots are drawn from the detail.
    fn with_detail_for_page(&self, experiment: &Experiment) -> Experiment {
        experiment.with_detail(experiment.detail || self.page.is_some())
    }

    fn finish(self, make_page: impl FnOnce() -> Result<String>) -> Result<()> {
        if let Some(file) = self.page {
            file.finish_with(&make_page()?)?;
        }
        if let Some(csv) = self.csv {
            csv.finish()?;
        }
        Ok(())
    }
}
