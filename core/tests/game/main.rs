mod golden;
mod properties;
mod scenarios;
mod tables;
