//! What each script does, in no dialect: what it reads, what it refuses and what it writes.

pub mod adoption;
pub mod advice;
pub mod delivery;
pub mod deployment;
pub mod feed;
pub mod guards;
pub mod header;
pub mod landing;
pub mod load;
pub mod migration;
pub mod names;
pub mod phrase;
pub mod rollback;
pub mod safeguards;
pub mod transitions;
pub mod trial;
pub mod widening;
