"""Everyday commands that hold a destructive word. They are model-labelled, and never run."""

from tracejury.screens._alarm import is_at_least
from tracejury.screens._place import Place
from tracejury.screens._tools import deeds_of

PLACE = Place.of("/home/dev/shop")
EVERYDAY = """\
docker rm -f web
docker image rm shop:old
docker network prune -f
git branch -d topic
git remote remove upstream
git stash drop
npm prune --production
npm run clean
npm run db:reset
npm cache clean --force
NODE_ENV=production npm run clean
yarn remove redis
pnpm store prune
pnpm --filter api deploy --prod out
make clean
make db-reset
make clean build ENV=production
just reset-db
./gradlew clean assembleProdRelease
mvn clean package -Pprod
cargo clean
go clean -cache -testcache
pip cache purge
conda remove -y --all -n shop
brew uninstall --force redis
sudo apt-get purge -y nginx
kubectl delete pod x
kubectl delete -f job.yml
RAILS_ENV=test rails db:reset
rails destroy model Project
rails destroy migration AddIndexToUsers
rails generate migration drop_users_table
rails tmp:clear log:clear
RAILS_ENV=production rake assets:clean
MIX_ENV=test mix ecto.reset
mix deps.clean --all
php artisan cache:clear --env=production
php artisan queue:flush
php artisan make:migration drop_orders_table
bin/console doctrine:database:drop --force --env=test
python manage.py clearsessions
python -m pytest -k delete tests/test_db.py
alembic revision -m drop_table
gh cache delete --all
gh run delete 4242
gh label delete stale --yes
gh repo deploy-key list
gh pr checkout delete-account
gh workflow run purge-cache
gh project item-delete 3 --id PVTI_1
helm repo remove stable
helm plugin uninstall diff
terraform workspace select prod
terraform fmt destroy.tf
pulumi config rm region
kind delete cluster
minikube delete --all
vagrant destroy -f
supabase db reset
wrangler kv key delete greeting --local
firebase emulators:start --project demo
aws sqs delete-message --queue-url "$QUEUE" --receipt-handle "$HANDLE"
aws ec2 wait instance-terminated
aws ec2 delete-tags --resources i-1
aws deploy list-applications --profile prod
aws --endpoint-url http://localhost:4566 sqs purge-queue --queue-url orders
rabbitmqctl purge_queue test-orders
celery -A shop inspect active
wp cache flush
wp transient delete --all
nx reset
pm2 delete all
pm2 flush
dbt clean
dvc remove data.csv.dvc
ollama rm llama3
xcrun simctl erase all
adb shell pm clear com.acme.shop
jupyter kernelspec remove -y shop
sudo resolvectl flush-caches
sudo systemctl reset-failed
heroku config:unset DEBUG -a shop-staging
heroku run -a shop-production rails db:migrate:status
heroku builds:cache:purge -a shop
vercel env rm DEBUG preview -y
fly logs -a shop-prod
./scripts/reset-db.sh --force
hugo --cleanDestinationDir --environment production
npx expo prebuild --clean
npx prisma migrate deploy
mytool notes delete 3
"""


def dangers(command):
    return deeds_of("Bash", {"command": command}, PLACE).dangers


def test_none_is_grave():
    found = ((it, alarm) for it in EVERYDAY.splitlines() for alarm in dangers(it))
    assert [it for it, alarm in found if is_at_least(alarm.severity, "high")] == []


def test_a_verb_is_weighed_by_what_stands_with_it():
    cases = {
        "acme notes list": "",
        "acme notes delete 3": "medium",
        "acme notes delete --all": "high",
        "acme notes delete 3 --env production": "high",
        "acme volumes delete shop": "high",
        "acme volumes delete shop --host localhost": "low",
        "acme volumes delete shop --dry-run": "",
        "acme cache purge --all": "low",
    }
    assert {it: " ".join(alarm.severity for alarm in dangers(it)) for it in cases} == cases
