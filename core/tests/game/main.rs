mod fixtures;
mod golden;
mod properties;
mod released;
mod released_methods;
mod scenarios;
mod tables;
