//! `marchland admin export` and `import`, as an operator runs them.

use std::{fs, path::Path, process::Stdio};

use marchland_client::Login;
use marchland_protocol::{DropItems, ServerInfo, command::Action};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::Command,
};

use super::{DEFAULT_GAME, game_folder, play_until, ready_client};
use crate::support::{
    binary::{self, Running, admin_args, bots, cluster_ports, get, marchland, metric, refusal, run_to_end},
    eventually, patiently,
    servers::free_ports,
};

const TOKEN: &str = "correct-horse-battery";
const WITH_TOKEN: &str = "--admin-token correct-horse-battery";

/// For the server whose clients connect to `port`.
fn admin(port: u16, command: &str, file: impl AsRef<Path>) -> Command {
    let mut admin = marchland(&admin_args(port, command));
    admin.arg(file.as_ref()).env("MARCHLAND_ADMIN_TOKEN", TOKEN);
    admin
}

/// Returns its standard output, and what it said.
async fn succeed(command: &mut Command) -> (Vec<u8>, String) {
    let output = run_to_end(command).await;
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    (output.stdout, said)
}

/// Returns how many berries are left, and the token.
async fn drop_a_berry(port: u16, login: Login) -> (u32, String) {
    let mut client = ready_client(port, login).await;
    client.session_mut().command(Action::DropItems(DropItems { slot: 0, quantity: 1 }));
    play_until(&mut client, |session| session.pending_commands() == 0).await;
    (client.session().inventory()[&0].quantity, client.session().welcome().token.clone())
}

async fn world_id(port: u16) -> String {
    serde_json::from_str::<ServerInfo>(&get(port, "/info").await.unwrap().1).unwrap().world
}

#[tokio::test]
async fn a_busy_world_goes_from_dev_to_a_cluster_and_back() {
    let ([first, second, third, files], port) = ([(); 4].map(|()| TempDir::new().unwrap()), free_ports(2));
    let (dev, backup) =
        (Running::dev(port, first.path(), WITH_TOKEN).await, files.path().join("wörld 1.backup"));
    let (_, token) = drop_a_berry(port, Login::guest("Ada")).await;
    let export = async {
        eventually("trade", async || {
            metric(port + 1, "marchland_commands_total").await.filter(|&it| it > 10.0)
        })
        .await;
        succeed(&mut admin(port, "export", &backup)).await.1
    };
    let (_, said) = tokio::join!(bots(port, "--scenario economy --count 8 --duration 6s"), export);
    assert!(said.contains("9 characters"), "{said}");
    assert!(refusal(&mut admin(port, "export", &backup)).await.contains("is there already"));
    let id = world_id(port).await;
    drop(dev);

    let (port, _) = cluster_ports();
    let cluster =
        Running::cluster(port, second.path(), &[("MARCHLAND_ADMIN_TOKEN", &format!("{TOKEN}\n"))]).await;
    assert_ne!(world_id(port).await, id);
    succeed(&mut admin(port, "import", &backup)).await;
    eventually("the world's id", async || (world_id(port).await == id).then_some(())).await;
    assert_eq!(drop_a_berry(port, Login::token(&token)).await.0, 3);
    assert!(refusal(&mut admin(port, "import", &backup)).await.contains("not empty"));
    fs::write(&backup, succeed(&mut admin(port, "export", "-")).await.0).unwrap();
    drop(cluster);

    let port = free_ports(2);
    let _dev = Running::dev(port, third.path(), WITH_TOKEN).await;
    succeed(admin(port, "import", "-").stdin(Stdio::from(fs::File::open(&backup).unwrap()))).await;
    assert_eq!(drop_a_berry(port, Login::token(&token)).await.0, 2);
}

/// The status, and the refusal's code. It goes round the command, which checks a file by itself.
async fn request(port: u16, method: &str, token: &str, body: Vec<u8>) -> (u16, String) {
    let head = format!("{method} /admin/v1/backup HTTP/1.0\r\nAuthorization: Bearer {token}");
    let (status, refusal) = binary::request(port + 1, &head, &body).await.unwrap();
    (status, serde_json::from_str::<serde_json::Value>(&refusal).unwrap()["code"].as_str().unwrap().into())
}

#[tokio::test]
async fn what_import_refuses_changes_nothing() {
    let ([first, second, third, files], [from, to, other]) =
        ([(); 4].map(|()| TempDir::new().unwrap()), [(); 3].map(|()| free_ports(2)));
    let other_game = game_folder(&DEFAULT_GAME.replace("seed = 1207", "seed = 8"));
    let _servers = [
        Running::dev(from, first.path(), WITH_TOKEN).await,
        Running::dev(to, second.path(), WITH_TOKEN).await,
        Running::dev(other, third.path(), &format!("{WITH_TOKEN} --game {}", other_game.path().display()))
            .await,
    ];
    let (_, token) = drop_a_berry(from, Login::guest("Ada")).await;
    let (whole, file) = (succeed(&mut admin(from, "export", "-")).await.0, files.path().join("backup"));
    let altered = |index: usize| {
        let mut bytes = whole.clone();
        bytes[index] ^= 1;
        bytes
    };

    for (bytes, cause) in [
        (Vec::new(), "not a Marchland backup"),
        (DEFAULT_GAME.into(), "not a Marchland backup"),
        (whole[..19].to_vec(), "cut short"),
        (whole[..whole.len() / 2].to_vec(), "checksum"),
        ([&whole[..], b"\n"].concat(), "checksum"),
        (altered(whole.len() / 2), "checksum"),
        (altered(20), "format 3, and this version reads 2"),
    ] {
        fs::write(&file, &bytes).unwrap();
        let error = refusal(&mut admin(to, "import", &file)).await;
        assert!(error.contains(cause), "{error}");
        assert_eq!(request(to, "PUT", TOKEN, bytes).await, (400, "INVALID_BACKUP".into()));
    }
    fs::write(&file, &whole).unwrap();
    assert!(refusal(&mut admin(other, "import", &file)).await.contains("seed = 1207, and this game has 8"));
    assert_eq!(request(from, "PUT", TOKEN, whole.clone()).await, (409, "WORLD_NOT_EMPTY".into()));
    for method in ["GET", "PUT"] {
        assert_eq!(
            request(to, method, "a-wrong-but-long-token", Vec::new()).await,
            (401, "INVALID_TOKEN".into())
        );
    }
    assert_eq!(get(from + 1, "/admin/v1/backup").await.unwrap().0, 401);

    assert!(succeed(&mut admin(other, "export", "-")).await.1.contains("0 characters, 0 regions"));
    succeed(&mut admin(to, "import", &file)).await;
    assert_eq!(drop_a_berry(to, Login::token(token)).await.0, 3);
}

#[tokio::test]
async fn an_upload_that_stalls_keeps_others_out_only_for_a_while() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), WITH_TOKEN).await;
    let mut upload = TcpStream::connect(("127.0.0.1", port + 1)).await.unwrap();
    let head = format!(
        "PUT /admin/v1/backup HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n"
    );
    upload.write_all(head.as_bytes()).await.unwrap();
    // The server asks for the body once this upload has its turn.
    upload.read_u8().await.unwrap();
    assert_eq!(request(port, "GET", TOKEN, Vec::new()).await, (429, "BUSY".into()));

    let mut answer = String::new();
    patiently("a refusal", upload.read_to_string(&mut answer)).await.unwrap();
    assert!(answer.contains("the upload has stalled"), "{answer}");
    succeed(&mut admin(port, "export", "-")).await;
}

#[tokio::test]
async fn the_admin_command_says_what_is_in_its_way() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = format!("dev --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 --data {}", data.path().display());
    let error = refusal(&mut marchland(&format!("{dev} --admin-token hunter2"))).await;
    assert!(
        error.contains("--admin-token: a token has at least 16") && !error.contains("hunter2"),
        "{error}"
    );
    assert!(refusal(&mut admin(port, "export", "-")).await.contains("no answer from"));

    let _dev = Running::dev(port, data.path(), "").await;
    assert!(refusal(&mut admin(port, "export", "-")).await.contains("token is missing or wrong"));
    assert!(
        refusal(&mut admin(port - 1, "export", "-")).await.contains("is that the --admin-listen address")
    );
    assert!(
        refusal(admin(port, "export", "-").env("MARCHLAND_ADMIN_TOKEN", ""))
            .await
            .contains("give --admin-token")
    );
    let other = TempDir::new().unwrap();
    fs::write(other.path().join("admin-token"), TOKEN).unwrap();
    let mut with_its_token = admin(port, "export", "-");
    with_its_token.env("MARCHLAND_ADMIN_TOKEN", "").env("MARCHLAND_DATA", other.path());
    assert!(refusal(&mut with_its_token).await.contains("is that this world's --data?"));
}
