//! An account's characters. Each call is a short connection of its own.

use marchland_protocol::{NewCharacter, NewGuest, Roster, RosterRequest, roster_request::Change};
use marchland_space::EntityId;

use crate::{BadMessage, ClientError, Detail, socket::Socket};

/// `token` is a JWT, or a guest's.
pub async fn list_characters(url: &str, token: &str) -> Result<Roster, ClientError> {
    request(url, token, None).await
}

/// A guest with no character. Keep the roster's token before a name is taken with it, and a cut connection loses none.
pub async fn create_guest(url: &str) -> Result<Roster, ClientError> {
    request(url, "", Some(Change::CreateGuest(NewGuest::default()))).await
}

/// The new character is the roster's last. An empty `token` makes a new guest, whose token is in the roster; an
/// empty `name` or `class` leaves the choice to the server.
pub async fn create_character(
    url: &str,
    token: &str,
    name: &str,
    class: &str,
) -> Result<Roster, ClientError> {
    let mut character = NewCharacter::default();
    (character.name, character.class) = (name.into(), class.into());
    request(url, token, Some(Change::Create(character))).await
}

/// For good, with all that it carries.
pub async fn delete_character(url: &str, token: &str, character: EntityId) -> Result<Roster, ClientError> {
    request(url, token, Some(Change::Delete(character.into()))).await
}

/// Gives a guest's characters to the account of a JWT, on a server that takes both. The guest's token is void
/// afterwards, and any session of either account ends.
pub async fn attach_identity(url: &str, guest_token: &str, jwt: &str) -> Result<Roster, ClientError> {
    request(url, guest_token, Some(Change::Attach(jwt.into()))).await
}

async fn request(url: &str, token: &str, change: Option<Change>) -> Result<Roster, ClientError> {
    let mut request = RosterRequest::default();
    (request.token, request.change) = (token.into(), change);
    let (mut socket, answer) = Socket::ask(url, &request.into(), Detail::Full).await?;
    let _ = socket.close().await;
    answer.roster.ok_or_else(|| BadMessage::Undecodable("the answer is no roster".into()).into())
}
