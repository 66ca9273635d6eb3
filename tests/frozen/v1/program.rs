// What a program that was written against 0.1 may rely on. It is only compiled.

use std::{
    collections::BTreeMap,
    hash::Hash,
    time::{Duration, Instant},
};

use bytes::Bytes;
use marchland_client::{
    BadMessage, Changes, Client, ClientError, Connection, Detail, Entity, Listener, Login, Membership,
    Pending, Replica, Scene, Session, Status, Traffic, Transform, ViewChanges,
    protocol::{self, command::Action, *},
    space::{
        self, Chunk, ChunkPos, ChunkRect, EntityId, Footprint, HeightGrid, Intent, InvalidChunk, InvalidId,
        Label, Land, Layout, Motion, Mover, NotFinite, Object, ObjectId, Quat, Rect, Solid, Stride, Vec2,
        Vec3, Vec3Swizzles, ZoneId,
    },
};

async fn roster(url: &str, character: EntityId) -> Result<Roster, ClientError> {
    marchland_client::create_character(url, "token", "name", "class").await?;
    marchland_client::delete_character(url, "token", character).await?;
    marchland_client::list_characters(url, "token").await
}

fn heading(yaw: f32) -> f32 {
    space::yaw_of(space::facing(yaw))
}

fn is_copy<T: Copy>() {}
fn is_key<T: Eq + Hash>() {}

fn traits() {
    is_copy::<protocol::Demeanour>();
    is_copy::<protocol::ValueVector>();
    is_copy::<protocol::Vector3>();
    is_copy::<protocol::ObjectId>();
    is_copy::<protocol::Solid>();
    is_copy::<protocol::Pose>();
    is_copy::<protocol::Health>();
    is_copy::<protocol::MovementRules>();
    is_copy::<protocol::Motion>();
    is_copy::<protocol::AddToTrade>();
    is_copy::<protocol::TakeFromTrade>();
    is_copy::<protocol::ConfirmTrade>();
    is_copy::<protocol::CancelTrade>();
    is_copy::<protocol::Input>();
    is_copy::<protocol::StartHarvest>();
    is_copy::<protocol::CancelHarvest>();
    is_copy::<protocol::MoveItems>();
    is_copy::<protocol::SplitItems>();
    is_copy::<protocol::MergeItems>();
    is_copy::<protocol::UseItem>();
    is_copy::<protocol::DropItems>();
    is_copy::<protocol::Ping>();
    is_copy::<protocol::RegionPlace>();
    is_copy::<protocol::PlacedObject>();
    is_copy::<protocol::DemeanourChange>();
    is_copy::<protocol::HealthChange>();
    is_copy::<protocol::OwnState>();
    is_copy::<protocol::Pong>();
    is_key::<protocol::RosterRequest>();
    is_key::<protocol::NewCharacter>();
    is_key::<protocol::RosterEntry>();
    is_key::<protocol::ChatLine>();
    is_key::<protocol::Demeanour>();
    is_key::<protocol::ObjectId>();
    is_key::<protocol::Description>();
    is_key::<protocol::Ties>();
    is_key::<protocol::Pose>();
    is_key::<protocol::Health>();
    is_key::<protocol::OpenTrade>();
    is_key::<protocol::AddToTrade>();
    is_key::<protocol::TakeFromTrade>();
    is_key::<protocol::ConfirmTrade>();
    is_key::<protocol::CancelTrade>();
    is_key::<protocol::Hello>();
    is_key::<protocol::StartHarvest>();
    is_key::<protocol::CancelHarvest>();
    is_key::<protocol::MoveItems>();
    is_key::<protocol::SplitItems>();
    is_key::<protocol::MergeItems>();
    is_key::<protocol::UseItem>();
    is_key::<protocol::DropItems>();
    is_key::<protocol::PickUp>();
    is_key::<protocol::GiveItems>();
    is_key::<protocol::Attack>();
    is_key::<protocol::UseAbility>();
    is_key::<protocol::Say>();
    is_key::<protocol::Ping>();
    is_key::<protocol::RegionPlace>();
    is_key::<protocol::RegionStatus>();
    is_key::<protocol::PlacedObject>();
    is_key::<protocol::DemeanourChange>();
    is_key::<protocol::HealthChange>();
    is_key::<protocol::ItemType>();
    is_key::<protocol::Pong>();
}

mod of_client {
    use super::*;

    fn command(it: &Client, action: Action) -> Pending {
        Client::command(it, action)
    }
    fn harvest(it: &Client, object: ObjectId) -> Pending<HarvestEnded> {
        Client::harvest(it, object)
    }
    fn cancel_harvest(it: &Client) -> Pending {
        Client::cancel_harvest(it)
    }
    fn move_items(it: &Client, from: u32, to: u32) -> Pending {
        Client::move_items(it, from, to)
    }
    fn split_items(it: &Client, from: u32, to: u32, quantity: u32) -> Pending {
        Client::split_items(it, from, to, quantity)
    }
    fn merge_items(it: &Client, from: u32, to: u32) -> Pending {
        Client::merge_items(it, from, to)
    }
    fn use_item(it: &Client, slot: u32) -> Pending {
        Client::use_item(it, slot)
    }
    fn drop_items(it: &Client, slot: u32, quantity: u32) -> Pending {
        Client::drop_items(it, slot, quantity)
    }
    fn pick_up(it: &Client, ground_item: EntityId) -> Pending {
        Client::pick_up(it, ground_item)
    }
    fn give_items(it: &Client, slot: u32, quantity: u32, to: EntityId) -> Pending {
        Client::give_items(it, slot, quantity, to)
    }
    fn open_trade(it: &Client, with: EntityId) -> Pending {
        Client::open_trade(it, with)
    }
    fn add_to_trade(it: &Client, slot: u32, quantity: u32) -> Pending {
        Client::add_to_trade(it, slot, quantity)
    }
    fn take_from_trade(it: &Client, index: u32) -> Pending {
        Client::take_from_trade(it, index)
    }
    fn confirm_trade(it: &Client, revision: u64) -> Pending {
        Client::confirm_trade(it, revision)
    }
    fn cancel_trade(it: &Client) -> Pending {
        Client::cancel_trade(it)
    }
    fn attack(it: &Client, target: EntityId) -> Pending {
        Client::attack(it, target)
    }
    fn use_ability(it: &Client, target: Option<EntityId>) -> Pending {
        Client::use_ability(it, target)
    }
    fn say(it: &Client, channel: ChatChannel, text: impl Into<String>) -> Pending {
        Client::say(it, channel, text)
    }
    fn whisper(it: &Client, to: EntityId, text: impl Into<String>) -> Pending {
        Client::whisper(it, to, text)
    }
    fn emit(it: &Client, name: impl Into<String>, data: impl Into<Value>) -> Pending {
        Client::emit(it, name, data)
    }
    fn on_change(it: &Client, callback: impl FnMut(&Scene, &Changes) + Send + 'static) -> Listener {
        Client::on_change(it, callback)
    }
    fn query(
        it: &Client,
        matches: impl FnMut(&Scene, &Entity) -> bool + Send + 'static,
        report: impl FnMut(Membership) + Send + 'static,
    ) -> Listener {
        Client::query(it, matches, report)
    }
    async fn connect(url: &str, login: Login) -> Result<Client, ClientError> {
        Client::connect(url, login).await
    }
    async fn connect_any(urls: Vec<String>, login: Login) -> Result<Client, ClientError> {
        Client::connect_any(urls, login).await
    }
    fn read<T>(it: &Client, look: impl FnOnce(&Scene) -> T) -> T {
        Client::read(it, look)
    }
    fn steer(it: &Client, intent: Intent) {
        Client::steer(it, intent)
    }
    fn report(it: &Client, entity: EntityId, position: Vec3, yaw: f32) {
        Client::report(it, entity, position, yaw)
    }
    fn status(it: &Client) -> Status {
        Client::status(it)
    }
    fn traffic(it: &Client) -> Traffic {
        Client::traffic(it)
    }
    async fn ready(it: &Client) -> Result<(), ClientError> {
        Client::ready(it).await
    }
    async fn until(it: &Client, holds: impl FnMut(&Scene) -> bool) -> Result<(), ClientError> {
        Client::until(it, holds).await
    }
    async fn closed(it: &Client) -> ClientError {
        Client::closed(it).await
    }
    async fn inspect(it: &Client, on: bool) -> Result<(), ClientError> {
        Client::inspect(it, on).await
    }
    async fn leave(it: &Client) -> Result<(), ClientError> {
        Client::leave(it).await
    }
}

mod of_connection {
    use super::*;

    async fn connect(url: &str, login: Login) -> Result<Connection, ClientError> {
        Connection::connect(url, login).await
    }
    async fn connect_any(urls: Vec<String>, login: Login) -> Result<Connection, ClientError> {
        Connection::connect_any(urls, login).await
    }
    fn session(it: &Connection) -> &Session {
        Connection::session(it)
    }
    fn session_mut(it: &mut Connection) -> &mut Session {
        Connection::session_mut(it)
    }
    fn traffic(it: &Connection) -> Traffic {
        Connection::traffic(it)
    }
    async fn flush(it: &mut Connection) {
        Connection::flush(it).await
    }
    async fn next(it: &mut Connection) -> Result<Changes, ClientError> {
        Connection::next(it).await
    }
    async fn leave(it: &mut Connection) -> Result<(), ClientError> {
        Connection::leave(it).await
    }
}

mod of_session {
    use super::*;

    fn new(welcome: Welcome) -> Result<Session, BadMessage> {
        Session::new(welcome)
    }
    fn receive(it: &mut Session, message: ServerMessage) -> Result<Changes, ClientError> {
        Session::receive(it, message)
    }
    fn resume_message(it: &Session) -> ClientMessage {
        Session::resume_message(it)
    }
    fn resume(it: &mut Session, welcome: Welcome) -> Result<(), BadMessage> {
        Session::resume(it, welcome)
    }
    fn poll_message(it: &mut Session) -> Option<ClientMessage> {
        Session::poll_message(it)
    }
    fn step(it: &mut Session, intent: Intent) -> u64 {
        Session::step(it, intent)
    }
    fn command(it: &mut Session, action: Action) -> u64 {
        Session::command(it, action)
    }
    fn attack(it: &mut Session, target: EntityId) -> u64 {
        Session::attack(it, target)
    }
    fn use_ability(it: &mut Session, target: Option<EntityId>) -> u64 {
        Session::use_ability(it, target)
    }
    fn say(it: &mut Session, channel: ChatChannel, text: impl Into<String>) -> u64 {
        Session::say(it, channel, text)
    }
    fn whisper(it: &mut Session, to: EntityId, text: impl Into<String>) -> u64 {
        Session::whisper(it, to, text)
    }
    fn emit(it: &mut Session, name: impl Into<String>, data: impl Into<Value>) -> u64 {
        Session::emit(it, name, data)
    }
    fn report(it: &mut Session, entity: EntityId, position: Vec3, yaw: f32) {
        Session::report(it, entity, position, yaw)
    }
    fn keep_harvesting(it: &mut Session) {
        Session::keep_harvesting(it)
    }
    fn ping(it: &mut Session, echo: u64) {
        Session::ping(it, echo)
    }
    fn inspect(it: &mut Session, on: bool) {
        Session::inspect(it, on)
    }
    fn welcome(it: &Session) -> &Welcome {
        Session::welcome(it)
    }
    fn catalogue(it: &Session) -> &Catalogue {
        Session::catalogue(it)
    }
    fn character(it: &Session) -> EntityId {
        Session::character(it)
    }
    fn replica(it: &Session) -> &Replica {
        Session::replica(it)
    }
    fn tick(it: &Session) -> u64 {
        Session::tick(it)
    }
    fn tick_micros(it: &Session) -> u64 {
        Session::tick_micros(it)
    }
    fn zone(it: &Session) -> &Zone {
        Session::zone(it)
    }
    fn is_ready(it: &Session) -> bool {
        Session::is_ready(it)
    }
    fn is_catching_up(it: &Session) -> bool {
        Session::is_catching_up(it)
    }
    fn own(it: &Session) -> &OwnState {
        Session::own(it)
    }
    fn position(it: &Session) -> Vec3 {
        Session::position(it)
    }
    fn possessed(it: &Session) -> EntityId {
        Session::possessed(it)
    }
    fn inventory(it: &Session) -> &BTreeMap<u32, ItemStack> {
        Session::inventory(it)
    }
    fn waiting_items(it: &Session) -> &[ItemStack] {
        Session::waiting_items(it)
    }
    fn trade(it: &Session) -> Option<&Trade> {
        Session::trade(it)
    }
    fn pending_commands(it: &Session) -> usize {
        Session::pending_commands(it)
    }
    fn slowdown(it: &Session) -> u32 {
        Session::slowdown(it)
    }
}

mod of_scene {
    use super::*;

    fn steer(it: &Scene, now: Instant, intent: Intent) {
        Scene::steer(it, now, intent)
    }
    fn own_pose(it: &Scene, now: Instant) -> Mover {
        Scene::own_pose(it, now)
    }
    fn pose_of(it: &Scene, now: Instant, entity: &Entity) -> Transform {
        Scene::pose_of(it, now, entity)
    }
    fn seen_micros(it: &Scene, now: Instant, id: EntityId) -> u64 {
        Scene::seen_micros(it, now, id)
    }
    fn server_time(it: &Scene, now: Instant) -> Duration {
        Scene::server_time(it, now)
    }
    fn round_trip(it: &Scene) -> Option<Duration> {
        Scene::round_trip(it)
    }
    fn new(now: Instant, welcome: Welcome) -> Result<Scene, BadMessage> {
        Scene::new(now, welcome)
    }
    fn receive(it: &mut Scene, now: Instant, message: ServerMessage) -> Result<Changes, ClientError> {
        Scene::receive(it, now, message)
    }
    fn resume(it: &mut Scene, now: Instant, welcome: Welcome) -> Result<(), BadMessage> {
        Scene::resume(it, now, welcome)
    }
    fn command(it: &mut Scene, action: Action) -> u64 {
        Scene::command(it, action)
    }
    fn keep_harvesting(it: &mut Scene) {
        Scene::keep_harvesting(it)
    }
    fn report(it: &mut Scene, entity: EntityId, position: Vec3, yaw: f32) {
        Scene::report(it, entity, position, yaw)
    }
    fn inspect(it: &mut Scene, on: bool) {
        Scene::inspect(it, on)
    }
    fn poll_message(it: &mut Scene, now: Instant) -> Option<ClientMessage> {
        Scene::poll_message(it, now)
    }
    fn poll_timeout(it: &Scene) -> Option<Instant> {
        Scene::poll_timeout(it)
    }
}

mod of_replica {
    use super::*;

    fn entity(it: &Replica, id: EntityId) -> Option<&Entity> {
        Replica::entity(it, id)
    }
    fn value<'a>(it: &'a Replica, id: EntityId, name: &str) -> Option<&'a Value> {
        Replica::value(it, id, name)
    }
    fn private_values(it: &Replica, id: EntityId) -> &BTreeMap<String, Value> {
        Replica::private_values(it, id)
    }
    fn entities(it: &Replica) -> impl Iterator<Item = &Entity> {
        Replica::entities(it)
    }
    fn chunks(it: &Replica) -> impl Iterator<Item = &Chunk> {
        Replica::chunks(it)
    }
    fn objects_near(it: &Replica, point: Vec2, distance: f32) -> impl Iterator<Item = (ObjectId, &Object)> {
        Replica::objects_near(it, point, distance)
    }
    fn is_depleted(it: &Replica, object: ObjectId) -> bool {
        Replica::is_depleted(it, object)
    }
}

mod of_entity {
    use super::*;

    fn kind(it: &Entity) -> EntityKind {
        Entity::kind(it)
    }
    fn owner(it: &Entity) -> Option<EntityId> {
        Entity::owner(it)
    }
    fn authority(it: &Entity) -> Option<EntityId> {
        Entity::authority(it)
    }
    fn parent(it: &Entity) -> Option<EntityId> {
        Entity::parent(it)
    }
    fn position(it: &Entity) -> Vec3 {
        Entity::position(it)
    }
    fn yaw(it: &Entity) -> f32 {
        Entity::yaw(it)
    }
    fn rotation(it: &Entity) -> Quat {
        Entity::rotation(it)
    }
}

mod of_login {
    use super::*;

    fn guest(name: impl Into<String>) -> Login {
        Login::guest(name)
    }
    fn token(token: impl Into<String>) -> Login {
        Login::token(token)
    }
    fn character(it: Login, character: EntityId) -> Login {
        Login::character(it, character)
    }
    fn name(it: Login, name: impl Into<String>) -> Login {
        Login::name(it, name)
    }
    fn class(it: Login, class: impl Into<String>) -> Login {
        Login::class(it, class)
    }
    fn detail(it: Login, detail: Detail) -> Login {
        Login::detail(it, detail)
    }
    fn resume_for(it: Login, resume_for: Duration) -> Login {
        Login::resume_for(it, resume_for)
    }
    fn message(it: &Login) -> ClientMessage {
        Login::message(it)
    }
}

mod of_client_error {
    use super::*;

    fn is_resumable(it: &ClientError) -> bool {
        ClientError::is_resumable(it)
    }
    fn is_retryable(it: &ClientError) -> bool {
        ClientError::is_retryable(it)
    }
    fn code(it: &ClientError) -> Option<ErrorCode> {
        ClientError::code(it)
    }
    fn retry_after(it: &ClientError) -> Option<Duration> {
        ClientError::retry_after(it)
    }
}

mod of_chunk {
    use super::*;

    fn unpack(packed: &ChunkStatic, layout: &Layout, types: &[ObjectType]) -> Result<Chunk, InvalidChunk> {
        Chunk::unpack(packed, layout, types)
    }
}

mod of_chunk_pos {
    use super::*;

    fn ring(it: ChunkPos, centre: ChunkPos) -> u32 {
        ChunkPos::ring(it, centre)
    }
}

mod of_chunk_rect {
    use super::*;

    fn contains(it: ChunkRect, chunk: ChunkPos) -> bool {
        ChunkRect::contains(it, chunk)
    }
    fn iter(it: ChunkRect) -> impl Iterator<Item = ChunkPos> + Clone {
        ChunkRect::iter(it)
    }
    fn index_of(it: ChunkRect, chunk: ChunkPos) -> Option<usize> {
        ChunkRect::index_of(it, chunk)
    }
}

mod of_entity_id {
    use super::*;

    fn from_bytes(bytes: [u8; 16]) -> EntityId {
        EntityId::from_bytes(bytes)
    }
}

mod of_footprint {
    use super::*;

    fn extent(it: Footprint) -> f32 {
        Footprint::extent(it)
    }
}

mod of_height_grid {
    use super::*;

    fn new(area: Rect, heights: Vec<i32>) -> Option<HeightGrid> {
        HeightGrid::new(area, heights)
    }
    fn heights(it: &HeightGrid) -> &[i32] {
        HeightGrid::heights(it)
    }
    fn height_at(it: &HeightGrid, point: Vec2) -> f32 {
        HeightGrid::height_at(it, point)
    }
}

mod of_intent {
    use super::*;

    fn walk(direction: Vec2) -> Intent {
        Intent::walk(direction)
    }
    fn towards(it: Intent, direction: Vec2) -> Intent {
        Intent::towards(it, direction)
    }
    fn aiming(it: Intent, yaw: f32, pitch: f32) -> Intent {
        Intent::aiming(it, yaw, pitch)
    }
    fn sprinting(it: Intent) -> Intent {
        Intent::sprinting(it)
    }
    fn jumping(it: Intent) -> Intent {
        Intent::jumping(it)
    }
    fn direction(it: Intent) -> Vec2 {
        Intent::direction(it)
    }
    fn aim(it: Intent) -> (f32, f32) {
        Intent::aim(it)
    }
    fn into_input(it: Intent, sequence: u64) -> Input {
        Intent::into_input(it, sequence)
    }
}

mod of_label {
    use super::*;

    fn as_str(it: &Label) -> &str {
        Label::as_str(it)
    }
}

mod of_layout {
    use super::*;

    fn chunk_at(it: &Layout, point: Vec2) -> ChunkPos {
        Layout::chunk_at(it, point)
    }
    fn chunk_area(it: &Layout, chunk: ChunkPos) -> Rect {
        Layout::chunk_area(it, chunk)
    }
    fn chunks_in(it: &Layout, area: Rect) -> ChunkRect {
        Layout::chunks_in(it, area)
    }
}

mod of_motion {
    use super::*;

    fn aim(it: &Motion) -> Vec3 {
        Motion::aim(it)
    }
}

mod of_mover {
    use super::*;

    fn step(it: &mut Mover, intent: Intent, rules: &MovementRules, land: &impl Land) -> Stride {
        Mover::step(it, intent, rules, land)
    }
}

mod of_object {
    use super::*;

    fn solid(it: &Object, template: Solid) -> Solid {
        Object::solid(it, template)
    }
}

mod of_rect {
    use super::*;

    fn around(centre: Vec2, distance: f32) -> Rect {
        Rect::around(centre, distance)
    }
    fn centre(it: Rect) -> Vec2 {
        Rect::centre(it)
    }
    fn contains(it: Rect, point: Vec2) -> bool {
        Rect::contains(it, point)
    }
    fn is_empty(it: Rect) -> bool {
        Rect::is_empty(it)
    }
    fn grown(it: Rect, margin: f32) -> Rect {
        Rect::grown(it, margin)
    }
    fn intersection(it: Rect, other: Rect) -> Rect {
        Rect::intersection(it, other)
    }
    fn nearest(it: Rect, point: Vec2) -> Vec2 {
        Rect::nearest(it, point)
    }
}

mod of_solid {
    use super::*;

    fn top(it: &Solid) -> f32 {
        Solid::top(it)
    }
    fn covers(it: &Solid, centre: Vec2, radius: f32) -> bool {
        Solid::covers(it, centre, radius)
    }
    fn cast(it: &Solid, from: Vec3, to: Vec3) -> Option<f32> {
        Solid::cast(it, from, to)
    }
}

mod of_error {
    use super::*;

    fn new(code: ErrorCode, message: impl Into<String>) -> Error {
        Error::new(code, message)
    }
    fn retry_in(it: Error, wait: Duration) -> Error {
        Error::retry_in(it, wait)
    }
}

mod of_value {
    use super::*;

    fn entity(id: impl Into<Bytes>) -> Value {
        Value::entity(id)
    }
    fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        Value::list(items)
    }
    fn table<K: Into<String>>(fields: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::table(fields)
    }
    fn get<'a>(it: &'a Value, key: &str) -> Option<&'a Value> {
        Value::get(it, key)
    }
    fn as_number(it: &Value) -> Option<f64> {
        Value::as_number(it)
    }
    fn as_text(it: &Value) -> Option<&str> {
        Value::as_text(it)
    }
}

mod of_script_event {
    use super::*;

    fn new(name: impl Into<String>, data: impl Into<Value>) -> ScriptEvent {
        ScriptEvent::new(name, data)
    }
    fn check(it: &ScriptEvent, max_bytes: usize, max_depth: usize) -> Result<(), Error> {
        ScriptEvent::check(it, max_bytes, max_depth)
    }
}
