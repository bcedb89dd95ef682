package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/recap/recap"
)

// ErrUnreachable lies under the errors that end when the store is back.
var ErrUnreachable = errors.New("no answer")

// S3 is a Store in a folder of a bucket.
type S3 struct {
	client         *minio.Client
	bucket, folder string
	copies         *copies
}

var _ Store = (*S3)(nil)

// OpenS3 takes an address such as s3://BUCKET/FOLDER?endpoint=URL&region=NAME, and makes no request. Its credentials
// are those of AWS's variables or credentials file. It keeps its local copies in the folder scratch, which must be its own.
func OpenS3(address, scratch string) (*S3, error) {
	parts, endpoint, err := parseS3(address)
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
		Secure: endpoint.Scheme == "https", Region: cmp.Or(parts.Query().Get("region"), os.Getenv("AWS_REGION")), MaxRetries: 4,
	})
	if err != nil {
		return nil, recap.Errorf(recap.Invalid, "the storage's endpoint cannot be used").Wrap(err)
	}
	disk, err := OpenDisk(scratch)
	if err != nil {
		return nil, err
	}
	return &S3{client, parts.Host, strings.Trim(path.Clean("/"+parts.Path), "/"), &copies{disk: disk, files: map[string]*local{}}}, nil
}

// parseS3's errors do not quote the address, in which someone may have put a key.
func parseS3(address string) (parts, endpoint *url.URL, err error) {
	if strings.Contains(address, "@") {
		return nil, nil, recap.Errorf(recap.Invalid, "the storage's address holds a key").Fix("give it in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	malformed := recap.Errorf(recap.Invalid, "the storage's address is malformed").
		Fix("write it as s3://BUCKET or s3://BUCKET/FOLDER, with ?endpoint=http://HOST:PORT unless it is at AWS")
	if parts, err = url.Parse(address); err != nil || parts.Scheme != "s3" || s3utils.CheckValidBucketNameStrict(parts.Host) != nil {
		return nil, nil, malformed
	}
	settings, err := url.ParseQuery(parts.RawQuery)
	endpoint, badEndpoint := url.Parse(cmp.Or(settings.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	settings.Del("endpoint")
	settings.Del("region")
	if err != nil || len(settings) > 0 || badEndpoint != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, nil, malformed
	}
	return parts, endpoint, nil
}

// String names the bucket, the folder and the server.
func (s *S3) String() string {
	return fmt.Sprintf("s3://%s at %s", path.Join(s.bucket, s.folder), s.client.EndpointURL().Host)
}

// Close deletes the local copies.
func (s *S3) Close() error { return s.copies.close() }

// MakeBucket makes the bucket unless it exists.
func (s *S3) MakeBucket(ctx context.Context) error {
	exists, err := s.client.BucketExists(ctx, s.bucket)
	if err == nil && !exists {
		err = s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{})
	}
	return s.explain(err)
}

func (s *S3) object(key string) string { return path.Join(s.folder, key) }

// Put implements Store. Content of unknown length becomes a local copy first, so memory does not depend on it.
func (s *S3) Put(ctx context.Context, key string, content io.Reader) error {
	if !fs.ValidPath(key) {
		return &fs.PathError{Op: "put", Path: key, Err: fs.ErrInvalid}
	}
	s.copies.drop(key)
	switch known := content.(type) {
	case interface{ Len() int }:
		return s.put(ctx, key, content, int64(known.Len()))
	case *os.File:
		return s.putFile(ctx, key, known)
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	spooled, err := s.copies.add(ctx, key, content)
	if err != nil {
		return err
	}
	file, err := os.Open(spooled)
	if err == nil {
		err = errors.Join(s.putFile(ctx, key, file), file.Close())
	}
	if err != nil {
		s.copies.drop(key)
	}
	return err
}

func (s *S3) putFile(ctx context.Context, key string, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return s.put(ctx, key, file, info.Size())
}

func (s *S3) put(ctx context.Context, key string, content io.Reader, size int64) error {
	_, err := s.client.PutObject(ctx, s.bucket, s.object(key), content, size, minio.PutObjectOptions{})
	return s.explain(err)
}

// Get implements Store.
func (s *S3) Get(ctx context.Context, key string) ([]byte, error) {
	object, err := s.client.GetObject(ctx, s.bucket, s.object(key), minio.GetObjectOptions{})
	if err != nil {
		return nil, s.explain(err)
	}
	defer object.Close()
	content, err := io.ReadAll(object)
	return content, s.explain(err)
}

// Open implements Store. Only what is read is fetched.
func (s *S3) Open(ctx context.Context, key string) (File, error) {
	object, err := s.client.GetObject(ctx, s.bucket, s.object(key), minio.GetObjectOptions{})
	if err != nil {
		return nil, s.explain(err)
	}
	if _, err := object.Stat(); err != nil {
		_ = object.Close()
		return nil, s.explain(err)
	}
	return object, nil
}

// Path implements Store, with a local copy.
func (s *S3) Path(ctx context.Context, key string) (string, error) {
	name, err := s.copies.get(ctx, key, func(ctx context.Context) (File, error) { return s.Open(ctx, key) })
	return name, s.explain(err)
}

// List implements Store.
func (s *S3) List(ctx context.Context, folder string) (keys []string, err error) {
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.object(folder) + "/"}) {
		if object.Err != nil {
			return nil, s.explain(object.Err)
		}
		keys = append(keys, path.Join(folder, path.Base(object.Key)))
	}
	return keys, ctx.Err()
}

// Delete implements Store. It also ends the uploads that a dead process left, whose parts take space but are not listed.
func (s *S3) Delete(ctx context.Context, key string) error {
	s.copies.drop(key)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failure error
	inside := func(yield func(minio.ObjectInfo) bool) {
		for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.object(key) + "/", Recursive: true}) {
			if failure = cmp.Or(failure, object.Err); failure != nil || !yield(object) {
				return
			}
		}
	}
	results, err := s.client.RemoveObjectsWithIter(ctx, s.bucket, inside, minio.RemoveObjectsOptions{})
	if err != nil {
		return s.explain(err)
	}
	for result := range results {
		failure = cmp.Or(failure, result.Err)
	}
	if failure != nil {
		return s.explain(failure)
	}
	for upload := range s.client.ListIncompleteUploads(ctx, s.bucket, s.object(key)+"/", true) {
		if failure = cmp.Or(failure, upload.Err); failure == nil {
			failure = s.client.RemoveIncompleteUpload(ctx, s.bucket, upload.Key)
		}
	}
	return s.explain(cmp.Or(failure, s.client.RemoveObject(ctx, s.bucket, s.object(key), minio.RemoveObjectOptions{})))
}

// Free implements Store. A bucket has no size, so this is the room for local copies.
func (s *S3) Free(ctx context.Context) (uint64, error) { return s.copies.disk.Free(ctx) }

func (s *S3) explain(err error) error {
	_, known := errors.AsType[*recap.Error](err)
	_, onDisk := errors.AsType[*fs.PathError](err)
	reply, replied := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil || known || onDisk || errors.Is(err, context.Canceled):
		return err
	case reply.Code == minio.NoSuchKey || reply.Code == minio.NoSuchBucket:
		return &fs.PathError{Op: "read", Path: s.String(), Err: fs.ErrNotExist}
	case replied && reply.StatusCode < http.StatusInternalServerError && reply.StatusCode != http.StatusTooManyRequests:
		return recap.Errorf(recap.Unavailable, "the storage refuses a request").
			Fix("check --storage, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and what that key may do").Wrap(err)
	}
	return recap.Errorf(recap.Unavailable, "the storage cannot be reached").
		Fix("check that it is running at the address in --storage").Wrap(fmt.Errorf("%w: %w", ErrUnreachable, err))
}
