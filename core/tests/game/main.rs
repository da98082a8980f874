mod golden;
mod properties;
mod released;
mod scenarios;
mod tables;
