package secret

// Keeper learns the secrets of a workspace.
type Keeper struct{ folders folderCache }
