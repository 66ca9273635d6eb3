//! A Redis that would forget, or that takes no writes.

use marchland_client::Login;

use super::ready_client;
use crate::support::{
    binary::{admin_args, output_of},
    servers::{Server, free_ports},
    services::Service,
};

const TOKEN: &str = "--admin-token correct-horse-battery";

async fn servers(redis_settings: &str) -> (Server, Server, String) {
    let (redis, nats) =
        (Server::redis_with(free_ports(1), redis_settings).await, Server::nats(free_ports(1)).await);
    let flags = format!("--redis {} --nats {}", redis.url, nats.url);
    (redis, nats, flags)
}

#[tokio::test]
async fn no_service_writes_to_a_redis_that_would_forget_and_each_says_what_to_set() {
    for (settings, user, advice) in [
        ("--appendonly no", "", "set `appendonly yes`"),
        ("--appendfsync everysec", "", "set `appendfsync always`"),
        ("--no-appendfsync-on-rewrite yes", "", "set `no-appendfsync-on-rewrite no`"),
        ("--maxmemory 1gb --maxmemory-policy allkeys-lru", "", "set `maxmemory-policy noeviction`"),
        ("--appendonly no --rename-command CONFIG HIDDEN", "", "set `appendonly yes`"),
        (
            "--user default off --user ada on >pass ~* +@all",
            "--redis-user ada --redis-password pass",
            "default user",
        ),
        (
            "--user default off --user ada on >pass ~* +@all -config -acl",
            "--redis-user ada --redis-password pass",
            "+acl|dryrun",
        ),
    ] {
        let (redis, _nats, flags) = servers(settings).await;
        for service in [Service::zone, Service::gateway].map(|start| start(&format!("{flags} {user}"))) {
            service.until_unready(advice).await;
        }
        assert!(redis.command("AUTH ada pass\r\nDBSIZE").await.contains(":0\r\n"), "{settings}");
    }
}

#[tokio::test]
async fn services_are_unready_while_redis_is_unsafe_or_takes_no_writes_and_recover_by_themselves() {
    let (redis, _nats, flags) = servers("").await;
    let services = [Service::zone(&flags), Service::gateway(&flags)];
    for (harm, cause, repair) in [
        ("CONFIG SET appendfsync everysec", "appendfsync always", "CONFIG SET appendfsync always"),
        (&*format!("REPLICAOF 127.0.0.1 {}", free_ports(1)), "read only", "REPLICAOF NO ONE"),
        ("CONFIG SET min-replicas-to-write 1", "replicas", "CONFIG SET min-replicas-to-write 0"),
        ("CONFIG SET maxmemory 1", "maxmemory", "CONFIG SET maxmemory 0"),
        ("ACL SETUSER default resetkeys ~other:*", "permission", "ACL SETUSER default allkeys"),
    ] {
        for service in &services {
            service.until_ready().await;
        }
        redis.command(harm).await;
        for service in &services {
            service.until_unready(cause).await;
        }
        redis.command(repair).await;
    }
    services[1].until_ready().await;
    ready_client(services[1].port, Login::guest("Ada")).await;
}

#[tokio::test]
async fn services_are_unready_while_redis_loads_its_data() {
    let (redis, _nats, flags) = servers("--enable-debug-command yes").await;
    let services = [Service::zone(&flags), Service::gateway(&flags)];
    for service in &services {
        service.until_ready().await;
    }
    redis.command("DEBUG POPULATE 20000").await;
    redis.command("CONFIG SET key-load-delay 10000 loading-process-events-interval-bytes 1024").await;
    let notice = async {
        for service in &services {
            service.until_unready("loading the dataset").await;
        }
        redis.command("CONFIG SET key-load-delay 0").await;
    };
    tokio::join!(redis.command("DEBUG RELOAD"), notice);
    for service in &services {
        service.until_ready().await;
    }
}

#[tokio::test]
async fn a_redis_that_is_full_can_still_be_exported_and_audited() {
    let ((redis, _nats, flags), folder) = (servers("").await, tempfile::TempDir::new().unwrap());
    let (_zone, gateway) = (Service::zone(&flags), Service::gateway(&format!("{flags} {TOKEN}")));
    gateway.until_ready().await;
    ready_client(gateway.port, Login::guest("Ada")).await;
    redis.command("CONFIG SET maxmemory 1").await;

    let file = folder.path().join("world.backup");
    assert!(output_of(&admin_args(gateway.port, &format!("{TOKEN} audit"))).await.contains("berries"));
    output_of(&admin_args(gateway.port, &format!("{TOKEN} export {}", file.display()))).await;
    assert!(std::fs::read(file).unwrap().windows(3).any(|it| it == b"Ada"));
}

/// Redis says this only to another machine, so a stand-in says it, and hangs up as Redis does.
#[tokio::test]
async fn protected_mode_is_reported_in_redis_own_words() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let flags =
        format!("--redis redis://{} --nats 127.0.0.1:{}", listener.local_addr().unwrap(), free_ports(1));
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let _ = std::io::Write::write_all(&mut socket, b"-DENIED Redis is running in protected mode\r\n");
        }
    });
    Service::zone(&flags).until_unready("protected mode").await;
}
