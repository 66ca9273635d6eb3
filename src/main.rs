fn main() -> std::process::ExitCode {
    marchland::run(marchland::DefaultPlugins)
}
