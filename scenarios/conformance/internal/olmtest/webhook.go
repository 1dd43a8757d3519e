package olmtest

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmsim/olmsim/scenarios/story"
)

// webhook plays the conversion webhook of an operator. It listens where OLM's Service for it
// points, which is on loopback, with OLM's certificate. It answers while the Deployment is available.
type webhook struct {
	client  client.Client
	service *corev1.Service
}

// noticeService starts the webhook behind a new Service, and stops that of a deleted one.
func (s *standIns) noticeService(service *corev1.Service, deleted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stop, known := s.webhooks[service.UID]
	switch {
	case deleted && known:
		stop()
	case !deleted && !known && net.ParseIP(service.Spec.ClusterIP).IsLoopback():
		ctx, cancel := context.WithCancel(s.ctx)
		s.webhooks[service.UID] = cancel
		if err := (webhook{s.client, service}).start(ctx); err != nil {
			s.t.Errorf("playing the webhook behind %s: %v", client.ObjectKeyFromObject(service), err)
		}
	}
}

func (w webhook) start(ctx context.Context) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(w.service.Spec.ClusterIP, strconv.Itoa(story.WebhookPort)))
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           w,
		TLSConfig:         &tls.Config{GetCertificate: w.certificate},
		ErrorLog:          log.New(io.Discard, "", 0),
		ReadHeaderTimeout: time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return nil
}

func (w webhook) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	var secret corev1.Secret
	if err := w.client.Get(hello.Context(), key{Namespace: w.service.Namespace, Name: w.service.Name + "-cert"}, &secret); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	return &pair, err
}

func (w webhook) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	var deployment appsv1.Deployment
	name := key{Namespace: w.service.Namespace, Name: operatorBehind(w.service.Name)}
	if err := w.client.Get(request.Context(), name, &deployment); err != nil || !available(deployment) {
		http.Error(response, "the operator has no pod", http.StatusServiceUnavailable)
		return
	}
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(request.Body).Decode(&review); err != nil {
		http.Error(response, err.Error(), http.StatusBadRequest)
		return
	}
	answer := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(response, err.Error(), http.StatusBadRequest)
			return
		}
		convert(object, review.Request.DesiredAPIVersion)
		answer.ConvertedObjects = append(answer.ConvertedObjects, runtime.RawExtension{Object: object})
	}
	response.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(response).Encode(apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: answer})
}

// convert gives the size both of its names. The API server prunes what the version lacks.
func convert(object *unstructured.Unstructured, apiVersion string) {
	object.SetAPIVersion(apiVersion)
	if size, ok := sizeOf(object); ok {
		_ = unstructured.SetNestedField(object.Object, size, "spec", story.SizeField)
		_ = unstructured.SetNestedField(object.Object, size, "spec", story.CountField)
	}
}

// sizeOf returns a resource's size, under either name.
func sizeOf(object *unstructured.Unstructured) (size int64, ok bool) {
	if size, ok, _ = unstructured.NestedInt64(object.Object, "spec", story.SizeField); !ok {
		size, ok, _ = unstructured.NestedInt64(object.Object, "spec", story.CountField)
	}
	return size, ok
}

// operatorBehind returns the name of the Deployment for which OLM has made a Service.
func operatorBehind(service string) string { return strings.TrimSuffix(service, "-service") }

func available(d appsv1.Deployment) bool { return d.Status.AvailableReplicas > 0 }
