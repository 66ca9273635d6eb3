mod bus;
mod durability;
mod physics;
mod store;

/// Makes two tests of each `async fn(Arc<dyn Store>)`.
#[macro_export]
macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use std::sync::Arc;

            use marchland_store::EmbeddedStore;

            use $crate::support::servers::{Server, free_ports, redis_store};

            #[tokio::test]
            async fn embedded() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(Arc::new(EmbeddedStore::open(folder.path()).unwrap())).await;
            }

            #[tokio::test]
            async fn redis() {
                let server = Server::redis(free_ports(1)).await;
                super::$test(Arc::new(redis_store(&server.url, "test"))).await;
            }
        }
    )*};
}
