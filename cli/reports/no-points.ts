const WAYS = "`cairn stash` saves a Session, and `cairn fetch` brings a remote's Points.";

export const NO_POINTS = `No Points yet. ${WAYS}`;

export const NO_POINTS_ON_MASTER = `No Points on master yet. ${WAYS}\n\`cairn log --all\` lists other branches, and turns that are on none.`;
