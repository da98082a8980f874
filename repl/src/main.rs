fn main() -> std::process::ExitCode {
    europoly_repl::run(std::env::args_os()).into()
}
