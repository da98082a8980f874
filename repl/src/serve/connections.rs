//! Accepting connections, within limits.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use europoly_core::internal::nouns::Seat;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::record::{VIEWERS, place_of};

/// It leaves room under the lowest usual limit on open files, which is 256.
const MAX_CONNECTIONS: usize = 200;
const MAX_HEAD_BYTES: usize = 16 * 1024;
/// How long a connection may take to send a request's head, or stay idle before one.
const HEAD_PATIENCE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// Whose token a connection has shown. Those that have shown none count as one more owner.
#[derive(Clone)]
pub struct ConnectionOwner(Arc<AtomicUsize>);

impl ConnectionOwner {
    const NOBODY: usize = VIEWERS;

    pub fn set(&self, viewer: Option<Seat>) {
        self.0.store(place_of(viewer), Ordering::Relaxed);
    }

    fn place(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

pub async fn accept_for_ever(listener: TcpListener, router: Router) {
    let mut open: VecDeque<(ConnectionOwner, JoinHandle<()>)> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if open.len() >= MAX_CONNECTIONS {
            close_one(&mut open).await;
        }
        let owner = ConnectionOwner(Arc::new(ConnectionOwner::NOBODY.into()));
        let task = tokio::spawn(converse(stream, router.clone(), owner.clone()));
        open.push_back((owner, task));
    }
}

/// Closes the oldest connection of the owner who has the most. So whoever floods the table, or leaves
/// dead connections behind, shuts out nobody else.
async fn close_one(open: &mut VecDeque<(ConnectionOwner, JoinHandle<()>)>) {
    let places = Vec::from_iter(open.iter().map(|(owner, _)| owner.place()));
    let count = |place: &usize| places.iter().filter(|&other| other == place).count();
    let greediest = (0..=ConnectionOwner::NOBODY).max_by_key(count);
    let oldest = places.iter().position(|&place| Some(place) == greediest);
    if let Some((_, task)) = oldest.and_then(|index| open.remove(index)) {
        task.abort();
        task.await.ok();
    }
}

async fn converse(stream: TcpStream, router: Router, owner: ConnectionOwner) {
    stream.set_nodelay(true).ok();
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(owner.clone());
        router.call(request)
    });
    let conversation = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_PATIENCE)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    // A client that breaks off is no concern of the table's.
    conversation.await.ok();
}
